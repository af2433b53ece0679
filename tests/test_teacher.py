"""The screening paper's recogniser, on each kind of encoder."""

import numpy as np
import pytest
import torch
import transformers

import toy
import wymowa
from wymowa.encoder import FRAME
from wymowa_export.backbones import WaveformBackbone, load_backbone
from wymowa_export.recipe import Teacher, read_recipe
from wymowa_export.teacher import TeacherNetwork
from wymowa_export.vocabulary import Vocabulary

VOCABULARY = Vocabulary(["", *(f"token {number}" for number in range(48))], {}, {})
CLINIC = read_recipe(toy.EXPORT / "recipes/clinic.toml").teacher


def settings(**changes):
    small = {"rank": 2, "unfrozen_layers": 1, "post_layers": 1, "hint_layer": 1, "hint_size": 4}
    return CLINIC.model_copy(update=small | changes)


def test_the_papers_architecture_trains_120_of_360_million_parameters():
    xlsr_53 = transformers.Wav2Vec2Config(
        hidden_size=1024,
        num_hidden_layers=24,
        num_attention_heads=16,
        intermediate_size=4096,
        conv_bias=True,
        feat_extract_norm="layer",
        do_stable_layer_norm=True,
    )
    with torch.device("meta"):
        backbone = WaveformBackbone(transformers.Wav2Vec2Model(xlsr_53), 24)
        weights = list(TeacherNetwork(backbone, CLINIC, VOCABULARY).parameters())
    assert CLINIC.model == Teacher.model_fields["model"].default
    assert sum(w.numel() for w in weights) == pytest.approx(360e6, rel=0.01)
    assert sum(w.numel() for w in weights if w.requires_grad) == pytest.approx(120e6, rel=0.015)


@pytest.mark.parametrize("kind", ["wav2vec2", "wavlm", "hubert", "whisper"])
def test_every_trained_weight_affects_the_output(kind, project, tmp_path):
    folder = project / "whisper" if kind == "whisper" else toy.write_encoder(tmp_path, kind)
    model = TeacherNetwork(load_backbone(str(folder), None), settings(), VOCABULARY)
    batch = np.random.default_rng(0).normal(0, 0.1, (2, 25 * FRAME)).astype(np.float32)
    logits, hints = model(model.backbone.clean(batch))
    assert logits.shape == (2, 25, len(VOCABULARY.tokens)) and hints.shape[:2] == (2, 25)

    logits.square().sum().backward()
    trained = {name: w for name, w in model.named_parameters() if w.requires_grad}
    assert not [name for name, weight in trained.items() if weight.grad is None]
    whole = {name for name in trained if name.startswith("backbone.") and "lora_" not in name}
    assert whole and all("layers.1." in name for name in whole)
    assert any("layers.0." in name for name in trained)


def test_wavlm_computes_what_it_did(tmp_path):
    folder, samples = toy.write_encoder(tmp_path, "wavlm"), torch.randn(2, 8000)
    ours = load_backbone(str(folder), None).model(samples).last_hidden_state
    theirs = transformers.WavLMModel.from_pretrained(folder)(samples).last_hidden_state
    assert torch.allclose(ours, theirs, atol=1e-4)


def test_the_post_encoder_can_be_switched_off(project):
    backbone = load_backbone(str(project / "whisper"), None)
    model = TeacherNetwork(backbone, settings(post_layers=0), VOCABULARY)
    assert not list(model.post_encoder.parameters())


def test_an_unusable_model_is_named(project, tmp_path):
    transformers.BertConfig().save_pretrained(tmp_path)
    with pytest.raises(wymowa.WymowaError, match="is a bert model"):
        load_backbone(str(tmp_path), None)
    with pytest.raises(wymowa.WymowaError, match="has 2 layers, not 3"):
        load_backbone(str(project / "whisper"), 3)
