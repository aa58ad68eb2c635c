"""The methods that are no bundled network, beside a plain use of their libraries, at ×8."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from comparators import EYE, textured
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import make_pipeline

import srbench
from srbench.reprojection import reproject
from srbench_sr import patches
from srbench_sr.eigenpatch import EigenPatch
from srbench_sr.line import Line
from srbench_sr.onnx import Onnx

SMALL, SIZE = (29, 29), (231, 231)
GRID = patches.places(SMALL, SIZE, EigenPatch.patch, EigenPatch.overlap)


def noise_training(count):
    names = [str(k // 4) for k in range(count)]
    return srbench.Training([textured(count, blur=6)], names, names, [EYE] * count, SMALL)


def plain_fit(small, large):
    return [
        make_pipeline(PCA(0.99), LinearRegression()).fit(
            patches.cut(small, place.small), patches.cut(large, place.large)
        )
        for place in GRID
    ]


def plain_predict(models, small):
    """Stitched and re-projected by our own code."""
    rows = (m.predict(patches.cut(small, at.small)) for m, at in zip(models, GRID, strict=True))
    return reproject(patches.stitch(rows, GRID, len(small), SIZE), small)


def plain_embedding(known, small):
    """One round of three, with no re-projection."""
    for place in GRID:
        low, queries = (patches.cut(planes, place.small) for planes in (known["small"], small))
        distances, nearest = NearestNeighbors().fit(low).kneighbors(queries, Line.neighbours)
        high = patches.cut(known["large"], place.large)
        for query, chosen, costs in zip(queries, nearest, 0.1 * distances**2 + 1, strict=True):
            offsets = low[chosen] - query
            weights = np.linalg.solve(offsets @ offsets.T + np.diag(costs), np.ones(len(chosen)))
            (weights / weights.sum()).astype(np.float32) @ high[chosen]


def write_model(path):
    """Three convolutions of 64 channels, and a pixel shuffle."""
    model = onnx.parser.parse_model("""
        <ir_version: 9, opset_import: ["": 17]>
        net (float[1, 1, h, w] x) => (float[1, 1, H, W] y) {
            a = Conv <pads = [1, 1, 1, 1]> (x, first)
            b = Conv <pads = [1, 1, 1, 1]> (a, inner)
            c = Conv <pads = [1, 1, 1, 1]> (b, inner)
            y = DepthToSpace <blocksize = 8> (c)
        }""")
    for name, inputs in ("first", 1), ("inner", 64):
        means = np.full((64, inputs, 3, 3), 1 / (9 * inputs), np.float32)
        model.graph.initializer.append(onnx.numpy_helper.from_array(means, name))
    onnx.save(model, path)


def cases():
    yield from patch_cases()
    with tempfile.TemporaryDirectory() as folder:
        write_model(path := Path(folder, "model.onnx"))
        options, images = onnxruntime.SessionOptions(), textured(112, SMALL)
        options.intra_op_num_threads = 1
        session = onnxruntime.InferenceSession(path, options)

        def plain():
            tensors = images.reshape(-1, 1, 1, *SMALL).astype(np.float32) / 255
            return np.concatenate([session.run(None, {"x": x})[0] * 255 for x in tensors])

        ours = partial(Onnx(path=path).upscale, images, (232, 232))
        yield "onnx ×8", "ONNX Runtime", len(images), ours, plain


def patch_cases():
    training, eigenpatch, line = noise_training(900), EigenPatch(), Line()
    planes, probes = (
        (training.small[..., 0], training.originals[..., 0]),
        training.small[:112, ::-1],
    )
    fit = partial(plain_fit, *planes)
    yield "eigenpatch training", "scikit-learn", 900, partial(eigenpatch.fit, training), fit
    line.fit(training)
    baselines = [
        (eigenpatch, "scikit-learn", partial(plain_predict, fit())),
        (line, "scikit-learn, one round of three", partial(plain_embedding, line.learned.arrays)),
    ]
    for method, name, baseline in baselines:
        ours = partial(method.upscale, probes, SIZE)
        yield f"{method.name} ×8", name, len(probes), ours, partial(baseline, probes[..., 0])
