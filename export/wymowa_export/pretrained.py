"""Speech models from Hugging Face, by name or from a folder."""

from typing import Any

from wymowa.errors import WymowaError

KINDS = ("wav2vec2", "wavlm", "hubert", "whisper")


def load_pretrained(name: str, layers: int | None) -> tuple[Any, int]:
    """The model, and how many of its encoder's layers to use: `layers`, or else all."""
    from transformers import AutoConfig, AutoModel  # slow to import

    try:
        config = AutoConfig.from_pretrained(name)
        if config.model_type not in KINDS:
            raise WymowaError(f"{name} is a {config.model_type} model: use {', '.join(KINDS)}")
        if (layers or 0) > config.num_hidden_layers:
            raise WymowaError(f"{name} has {config.num_hidden_layers} layers, not {layers}")
        model = AutoModel.from_pretrained(name, config=config, attn_implementation="eager")
    except (OSError, ValueError) as error:
        raise WymowaError(f"cannot load the model {name!r}: {error}") from error
    return model, layers or config.num_hidden_layers
