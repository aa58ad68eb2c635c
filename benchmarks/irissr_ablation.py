"""What each part of IrisSR contributes at ×16, on a third of the training people.

python benchmarks/irissr_ablation.py CASIA_INTERVAL IRISSEG_CC_ZIP
"""

import sys
from dataclasses import replace

from recipes import print_table, with_recipe

from srbench.registry import Registry
from srbench_sr.irissr import IrisSR

STEPS = 2000
QUICK, BEST = (replace(IrisSR.recipes[n], steps=STEPS, validate=False) for n in ("quick", "best"))
RECIPES = {
    "`quick`": QUICK,
    "without the separation loss": replace(QUICK, separation_weight=0),
    "without either code loss": replace(QUICK, separation_weight=0, response_weight=0),
    "without augmentation, but for mirroring": replace(QUICK, variation=0),
    "without the position embedding": replace(QUICK, places=False),
    "with Adam alone, at 0.003": replace(QUICK, muon=False, rate=3e-3),
    "with mirror averaging": replace(QUICK, mirror_average=True),
    "with the loss weights and free output of `best`": replace(
        QUICK, response_weight=3, separation_weight=0.03, faithful=False
    ),
    "one network of `best`, not mirrored": replace(BEST, groups=1, mirror_average=False),
}


def methods():
    registry = Registry([])
    for name in "bicubic", "eigenpatch":
        yield f"`{name}`", registry.create("sr", name)
    for title, recipe in RECIPES.items():
        yield title, with_recipe(IrisSR, recipe)


if __name__ == "__main__":
    print_table(methods(), *sys.argv[1:])
