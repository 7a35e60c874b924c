"""What `export feedstock` takes out of a recipe, and what it must leave."""

import textwrap

import pytest

from feedstock_gen.export.branch_probe import BranchProbe
from feedstock_gen.export.dead_branches import without_dead_branches
from feedstock_gen.feedstock.rendering import render
from feedstock_gen.feedstock.variant_config import VariantConfig
from feedstock_gen.tools import round_trip

pytestmark = pytest.mark.quick

CONFIG = VariantConfig({"cuda": ["None", "12.9", "13.0"], "fast": [False, True]})
START = """\
context:
  version: "2.0"
  gpu: ${{ cuda != "None" }}
  from_outside: ${{ env.get("NO_SUCH_VARIABLE", default="no") }}
package:
  name: comet
  version: ${{ version }}
build:
  skip:
    - fast and not gpu
"""


def packages(text):
    found = render(text, CONFIG, "linux-64")
    return {str((each.recipe.get("requirements"), each.recipe.get("tests"))) for each in found}


def folded(body):
    text = START + textwrap.dedent(body)
    probe = BranchProbe(round_trip.load(text), {"linux-64": CONFIG, "linux-aarch64": CONFIG})
    result = without_dead_branches(text, probe)
    assert packages(result) == packages(text)
    return result.removeprefix(START)


def test_branches_go_with_their_comments():
    assert folded("""\
        requirements:
          host:
            - zlib  # stays
            # Only the old releases need it.
            - if: match(version, "<2")
              then: old
            # This one stays too.
            - if: match(version, "<2")
              then: older
              else:
                # And so does this.
                - new  # and this
                - if: linux
                  then: newer
          ignore_run_exports:
            from_package:
              - if: osx
                then: clang
        tests:
          - if: linux
            then:
              script: |
                echo one
                  echo two
              requirements:
                run:
                  - cmake
        """) == textwrap.dedent("""\
        requirements:
          host:
            - zlib  # stays
            # This one stays too.
            # And so does this.
            - new  # and this
            - newer
        tests:
          - script: |
              echo one
                echo two
            requirements:
              run:
                - cmake
        """)


def test_conditions_lose_only_what_never_decides():
    assert folded("""\
        requirements:
          host:
            - if: match(version, ">=2") and (fast or aarch64) and linux
              then: a
            - if: win or gpu
              then:
                # Older CUDA takes 8.
                - b ${{ "8.*" if gpu and match(cuda, "<12") else "9.*" }}
                - if: gpu
                  then: c
            - if: fast and not gpu
              then: skipped
            - if: fast
              then:
                - if: osx
                  then: d
              else: e
        """) == textwrap.dedent("""\
        requirements:
          host:
            - if: fast or aarch64
              then: a
            - if: gpu
              then:
                - b 9.*
                - c
            - if: fast
              then:
                  []
              else: e
        """)


def test_what_may_differ_elsewhere_stays():
    body = """\
        requirements:
          host:
            - if: build_platform != target_platform
              then: cross
            - if: from_outside == "yes"
              then: extra
            - if: env.exists("NO_SUCH_VARIABLE")
              then: more
            - if: gpu and match(cuda, ">=13")
              then: new
        """
    assert folded(body) == textwrap.dedent(body)
