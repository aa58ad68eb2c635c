"""The quick recipes beside Adam alone, with two and a half times the steps.

python benchmarks/optimisers.py CASIA_INTERVAL IRISSEG_CC_ZIP
"""

import sys
from dataclasses import replace

from recipes import print_table, with_recipe

from srbench_sr.ddasrgan import DDASRGAN
from srbench_sr.masrgan import MASRGAN
from srbench_sr.nesrganplus import NESRGANPlus
from srbench_sr.rcan import RCAN

ADAM_RATES = {RCAN: 3e-3, NESRGANPlus: 5e-3, MASRGAN: 4e-3, DDASRGAN: 3e-3}


def methods():
    for network, rate in ADAM_RATES.items():
        quick = network.recipes["quick"]
        adam = replace(quick, muon=False, rate=rate, steps=quick.steps * 5 // 2)
        yield f"`{network.name}`", network()
        yield "with Adam alone", with_recipe(network, adam)


if __name__ == "__main__":
    print_table(methods(), *sys.argv[1:])
