"""Writes `exported/`: small PyTorch models with control flow. It needs torch and onnxscript.

The files there are those that ran on the GPU, from PyTorch 2.13.0.
"""

import sys
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn


class Layers(nn.Module):
    def __init__(self):
        super().__init__()
        self.one, self.other = nn.Linear(8, 8), nn.Linear(8, 8)


class Bags(nn.Module):
    def __init__(self):
        super().__init__()
        self.bag = nn.EmbeddingBag(10, 8)

    def forward(self, ids: Tensor):
        return self.bag(ids)


class EarlyExit(Layers):
    def forward(self, x: Tensor):
        h = self.one(x)
        if h.softmax(-1).max() < 0.9:
            h = self.other(h.relu())
        return h.log_softmax(-1)


class Newton(nn.Module):
    def forward(self, x: Tensor):
        root = x + 1
        for _ in range(x.size(0)):
            root = (root + x / root) / 2
        return root * 2


class PowerIteration(Layers):
    def forward(self, x: Tensor):
        v, change = x.tanh(), x.sum()
        while change > 0.01:
            w = torch.tanh(self.one(v)) / 2
            change = (w - v).abs().max()
            v = w
        return self.other(v)


class Sinkhorn(nn.Module):
    def forward(self, x: Tensor):
        p = x.exp()
        for _ in range(x.size(0)):
            p = p / p.sum(0, keepdim=True)
            p = p / p.sum(1, keepdim=True)
        return p.log()


class MovingAverage(Layers):
    def forward(self, x: Tensor):
        h = x[:, 0].tanh()
        for t in range(x.size(1)):
            h = 0.9 * h + 0.1 * x[:, t]
        return self.one(h)


class GreedyDecoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed, self.head = nn.Embedding(10, 8), nn.Linear(8, 10)

    def forward(self, ids: Tensor):
        for _ in range(ids.size(1)):
            token = self.head(self.embed(ids).mean(1)).argmax(-1, keepdim=True)
            ids = torch.cat([ids, token], 1)
        return self.embed(ids)


class KeepsTheTail(Layers):
    def forward(self, x: Tensor):
        if x.size(1) > 4:
            x = x[:, -4:]
        return self.one(x).mean(1)


class DropsTheBatch(Layers):
    def forward(self, x: Tensor):
        return self.other(self.one(x).squeeze(0)).sum(-1)


class SwapsByFlag(Layers):
    def forward(self, x: Tensor, flag: Tensor):
        if bool(flag):
            a, b = self.one(x), x.sin()
        else:
            a, b = x.cos(), self.other(x)
        return a * b


class ClipsItsNorm(nn.Module):
    def forward(self, x: Tensor):
        norm = x.square().sum().sqrt()
        if norm > 1:
            x = x / norm
        return x + 1


class CollectsSteps(Layers):
    def forward(self, x: Tensor):
        steps, h = [], x
        for _ in range(x.size(0)):
            h = self.one(h).tanh()
            steps.append(h)
        return torch.cat(steps).sum(0)


class Experts(Layers):
    def forward(self, x):
        return torch.cond(
            x.mean() > 0.4, lambda v: self.one(v).relu(), lambda v: self.other(v).tanh(), (x,)
        ).softmax(-1)


class Sharpens(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv, self.norm = nn.Conv2d(3, 3, 3, padding=1), nn.BatchNorm2d(3)

    def forward(self, x):
        return torch.cond(x.max() > 0.5, lambda v: self.norm(self.conv(v)), torch.sigmoid, (x,)) * 2


torch.manual_seed(0)
ROWS, STEPS = {"x": torch.rand(3, 8)}, {"x": torch.rand(3, 5, 8)}
IDS = {"ids": torch.randint(10, (3, 5))}
MODELS = {
    "embedding_bag": (Bags, IDS, "trace"),
    "early_exit": (EarlyExit, ROWS, "script"),
    "newton": (Newton, ROWS, "script"),
    "power_iteration": (PowerIteration, ROWS, "script"),
    "sinkhorn": (Sinkhorn, ROWS, "script"),
    "moving_average": (MovingAverage, STEPS, "script"),
    "greedy_decoder": (GreedyDecoder, IDS, "script"),
    "keeps_the_tail": (KeepsTheTail, STEPS, "script"),
    "drops_the_batch": (DropsTheBatch, ROWS, "script"),
    "swaps_by_flag": (SwapsByFlag, ROWS | {"flag": torch.tensor(True)}, "script"),
    "clips_its_norm": (ClipsItsNorm, ROWS, "script"),
    "collects_steps": (CollectsSteps, ROWS, "script"),
    "experts": (Experts, ROWS, "dynamo"),
    "sharpens": (Sharpens, {"x": torch.rand(1, 3, 16, 16)}, "dynamo"),
}


def without_sources(graph):
    """The exporters note each node's source file, with its path."""
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info):
        part.ClearField("doc_string")
        part.ClearField("metadata_props")
    for attribute in (each for node in graph.node for each in node.attribute):
        if attribute.HasField("g"):
            without_sources(attribute.g)


def export(name, path):
    kind, inputs, way = MODELS[name]
    module = kind().eval()
    axes = {key: dict(enumerate(["batch", "length"][: value.dim() - value.is_floating_point()]))
            for key, value in inputs.items() if value.dim()}  # fmt: skip
    torch.onnx.export(
        torch.jit.script(module) if way == "script" else module,
        tuple(inputs.values()),
        path,
        input_names=list(inputs),
        dynamo=way == "dynamo",
        external_data=False,
        **(
            {"opset_version": 18}
            if way == "dynamo"
            else {"opset_version": 17, "dynamic_axes": axes}
        ),
    )
    model = onnx.load(path)
    model.ir_version = 8  # the newest that ONNX Runtime 1.16 loads is 9
    without_sources(model.graph)
    onnx.save(model, path)


if __name__ == "__main__":
    for name in sys.argv[1:] or MODELS:
        export(name, Path(__file__).with_name("exported") / f"{name}.onnx")
