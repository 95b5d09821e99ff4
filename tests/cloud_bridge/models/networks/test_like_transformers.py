"""The networks that are built here give what transformers gives from the same weights."""

import numpy as np
import pytest

from cloud_bridge.models.download import fetch
from cloud_bridge.models.networks import mel
from cloud_bridge.models.siglip import SIGLIP, shared_siglip
from cloud_bridge.perception import owlvit
from tests.support import scene, spoken_question

pytestmark = pytest.mark.models


def planes(pixels):
    import torch

    return torch.tensor(pixels.transpose(2, 0, 1)[None], dtype=torch.float32)


def test_the_spectrogram():
    from transformers import WhisperFeatureExtractor

    speech = spoken_question()
    [wanted] = WhisperFeatureExtractor()(speech / 32768, sampling_rate=16_000).input_features
    assert np.abs(mel.log_spectrogram(speech, 3000) - wanted).max() < 1e-3


def test_siglip_so_that_a_stored_index_stays_good():
    import torch
    from transformers import SiglipModel

    ours, picture = shared_siglip(), scene(1, (224, 224))
    theirs = SiglipModel.from_pretrained(fetch(SIGLIP, ["config.json"])).requires_grad_(False)
    tokens = torch.tensor([ours._tokenizer.encode("coloured boxes").ids])
    wanted = theirs(tokens, planes(picture[..., ::-1] / 127.5 - 1))
    seen, text = ours.embed_picture(picture), ours.embed_text("Coloured boxes")
    vectors = wanted.vision_model_output.pooler_output, wanted.text_model_output.pooler_output
    assert seen == pytest.approx(vectors[0][0].numpy(), abs=1e-3)
    assert text == pytest.approx(vectors[1][0].numpy(), abs=1e-3)
    assert ours.log_odds(seen, text) == pytest.approx(wanted.logits_per_image.item(), abs=1e-3)


def test_owl_vit():
    from transformers import CLIPTokenizer, OwlViTForObjectDetection

    ours, picture = owlvit.OwlVit(), scene(1, (768, 768))
    names = ["a photo of a red box", "Ada's  café-au-lait 250ml", "very " * 20]
    folder = fetch(owlvit.OWL_VIT, ["config.json", "tokenizer_config.json"])
    tokenizer = CLIPTokenizer.from_pretrained(folder)
    tokens = tokenizer(names, padding=True, truncation=True, return_tensors="pt")
    theirs = OwlViTForObjectDetection.from_pretrained(folder).requires_grad_(False)
    pixels = planes((picture[..., ::-1] / 255 - owlvit._MEAN) / owlvit._DEVIATION)
    wanted = theirs(**tokens, pixel_values=pixels)
    boxes, scores = ours.detect(picture, ours.embed(names))
    centres, sizes = np.hsplit(wanted.pred_boxes[0].numpy(), 2)
    corners = np.hstack([centres - sizes / 2, centres + sizes / 2]).clip(0, 1)
    assert boxes == pytest.approx(corners, abs=1e-3)
    assert np.log(scores) == pytest.approx(wanted.logits[0].sigmoid().log().numpy(), abs=0.01)
