"""The touch-screen kiosk and the therapist's review. Both need the `kiosk` extra."""
