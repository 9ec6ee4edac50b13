"""The rewritten graph gives what the exported one does."""

import numpy as np
import pytest

pytest.importorskip("torch", reason="needs the train extra")

import torch

from tracker.inference import open_session
from tracker.training.detector.network import DetectorNet, ShippedNet
from tracker.training.neural.quantisation import quantised
from tracker.training.neural.streamlining import streamlined


@pytest.mark.parametrize("brightest", [255, 100])
def test_no_output_changes_at_any_size(brightest):
    rng, _ = np.random.default_rng(0), torch.manual_seed(0)
    examples = rng.integers(0, brightest + 1, (2, 17, 17, 16), np.uint8)
    untrained = DetectorNet()
    for weights in untrained.parameters():  # the exporter would share those that start equal
        weights.data += 0.02 * torch.randn_like(weights)
    net = ShippedNet(untrained, torch.ones(6))
    graph = quantised(net, examples, "tiles", ["a", "b", "c"], {1: "rows", 2: "columns"})
    before, after = (open_session(each.tobytes()) for each in (graph, streamlined(graph)))
    tiles = {"tiles": rng.integers(0, 256, (1, 33, 49, 16), np.uint8)}
    for wanted, found in zip(before.run(None, tiles), after.run(None, tiles), strict=True):
        assert np.ptp(wanted) > 0 and np.array_equal(wanted, found)
