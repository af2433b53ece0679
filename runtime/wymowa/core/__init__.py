"""The compiled loops: arrays in, arrays out, and no knowledge of packs or languages."""
