"""The workflow's text, in pieces. `<<name>>` marks what `fill` puts in."""

import re

_CHECKOUT = "3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1"
_SETUP_PYTHON = "6d4fd22b20465ccc0f7354476588e8df7c9ca0e0 # v7.1.0"
_CACHE = "55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0"
_UPLOAD = "cf430e030ddbb5b0abf93d22962f4752f3646cd9 # v7.0.2"
_DOWNLOAD = "9000827ccba6bdab643e8b6fd33ac0654aef8333 # v8.0.2"


def _set_up(checkout_options: str = "") -> str:
    return f"""\
      - uses: actions/checkout@{_CHECKOUT}
        with:
          persist-credentials: false{checkout_options}
      - uses: actions/setup-python@{_SETUP_PYTHON}
        with:
          python-version: "3.12"
      - name: Install feedstock-gen
        run: python -m pip install "$FEEDSTOCK_GEN_REQUIREMENT\""""


_SHARED = {
    "set_up": _set_up(),
    "set_up_with_history": _set_up("\n          fetch-depth: 0"),
    "permissions": "    permissions:\n      contents: read",
    "restore_cache": f"actions/cache/restore@{_CACHE}",
    "save_cache": f"actions/cache/save@{_CACHE}",
    "upload": f"actions/upload-artifact@{_UPLOAD}",
    "download": f"actions/download-artifact@{_DOWNLOAD}",
}


def fill(text: str, **values: str) -> str:
    """One pass, so that a value is never read as a mark."""
    known = _SHARED | values
    return re.sub(r"<<(\w+)>>", lambda match: known[match[1]], text)


HEAD = """\
name: Packages

on:
  pull_request:
  push:
    branches: <<branches>>
    tags: ["**"]
  workflow_dispatch:

permissions: {}

concurrency:
  group: packages-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

env:
  FEEDSTOCK_GEN_REQUIREMENT: <<install>>

jobs:
"""

PLAN = """\
  plan:
    name: Plan
    runs-on: <<runner>>
    timeout-minutes: 15
<<permissions>>
    outputs:
<<outputs>>
    steps:
<<set_up_with_history>>
      - name: Check the generated files
        run: feedstock-gen render --check
      - name: List the jobs
        id: matrix
        env:
          # A pull request builds only what it changes.
          BASE: ${{ github.event.pull_request.base.sha }}
        run: |
          list() {
            found="$(feedstock-gen matrix --json --stage "$2" ${BASE:+--changed-since "$BASE"})"
            echo "$1=$found" >>"$GITHUB_OUTPUT"
          }
<<stages>>
"""
PLAN_OUTPUT = "      <<id>>: ${{ steps.matrix.outputs.<<id>> }}"
PLAN_STAGE = "          list <<id>> <<stage>>"

NEEDED_PACKAGES = fill("""\
      - name: Get the packages that it needs
        if: matrix.needed_artifacts
        uses: <<download>>
        with:
          pattern: ${{ matrix.needed_artifacts }}
          merge-multiple: true
          path: ${{ runner.temp }}/needed
      - name: Put them into a channel
        if: matrix.needed_artifacts
        run: |
          feedstock-gen publish --output-dir "$RUNNER_TEMP/needed" --to "$RUNNER_TEMP/upstream" \\
            --allow-licensed
""")

# A stage with no job is skipped, and `!cancelled()` lets the later ones run all the same.
BUILD = """\
  <<id>>:
    name: ${{ matrix.name }}
    needs: [<<needs>>]
    if: >-
      !cancelled() && needs.plan.result == 'success'
      && fromJSON(needs.plan.outputs.<<id>>).include[0]
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.<<id>>) }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: ${{ matrix.job_minutes }}
<<permissions>>
    steps:
<<set_up>>
<<needed>>\
      - name: Restore the compiler cache
        if: matrix.compiles
        uses: <<restore_cache>>
        with:
          path: ${{ runner.temp }}/ccache
          key: ccache-${{ matrix.name }}-${{ github.run_id }}-${{ github.run_attempt }}
          # Failing its own, a sibling variant's has most of the objects.
          restore-keys: |
            ccache-${{ matrix.name }}-
            ccache-${{ matrix.recipe }}_${{ matrix.platform }}_
      - name: Build and test
        # Ends before the job's limit, which leaves time to save the cache.
        timeout-minutes: ${{ matrix.build_minutes }}
        env:
          RECIPE: ${{ matrix.recipe }}
          PLATFORM: ${{ matrix.platform }}
          VARIANT: ${{ matrix.variant }}
          ACCEPT_LICENSE: ${{ matrix.accept_license }}
          CCACHE_DIR: ${{ runner.temp }}/ccache
          CCACHE_MAXSIZE: 2G
        run: |
          options=(--platform "$PLATFORM" --variant "$VARIANT" --require-tests)
          if [[ "$ACCEPT_LICENSE" == true ]]; then options+=(--accept-license); fi
          if [[ -d "$RUNNER_TEMP/upstream" ]]; then options+=(--channel "$RUNNER_TEMP/upstream"); fi
          # With exec, the signal at a time-out reaches feedstock-gen, which ends the compilers.
          exec feedstock-gen build "$RECIPE" "${options[@]}"
      - name: Save the compiler cache, so that a rerun goes on from here
        if: always() && matrix.compiles
        uses: <<save_cache>>
        with:
          path: ${{ runner.temp }}/ccache
          key: ccache-${{ matrix.name }}-${{ github.run_id }}-${{ github.run_attempt }}
      - name: Verify
        run: |
          options=()
          if [[ -d "$RUNNER_TEMP/upstream" ]]; then options+=(--channel "$RUNNER_TEMP/upstream"); fi
          feedstock-gen verify "${options[@]}" output
      - name: Keep the packages
        uses: <<upload>>
        with:
          name: packages-${{ matrix.name }}
          path: output/*/*.conda
          if-no-files-found: error
          compression-level: 0
          overwrite: true
          retention-days: 7
      - name: Keep the log of a failure
        if: failure()
        uses: <<upload>>
        with:
          name: log-${{ matrix.name }}
          path: output/.feedstock-gen/logs
          include-hidden-files: true
          if-no-files-found: ignore
          overwrite: true
          retention-days: 7
"""

GPU = """\
  <<id>>:
    name: ${{ matrix.name }} on a GPU
    needs: [<<needs>>]
    if: >-
      !cancelled() && needs.plan.result == 'success'
      && fromJSON(needs.plan.outputs.<<id>>).include[0]
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.<<id>>) }}
    runs-on: ${{ matrix.gpu_runner }}
    timeout-minutes: 60
<<permissions>>
    steps:
<<set_up>>
<<needed>>\
      - name: Get the built packages
        uses: <<download>>
        with:
          name: packages-${{ matrix.name }}
          path: ${{ runner.temp }}/built
      - name: Test them on the GPU
        run: |
          options=(--gpu)
          if [[ -d "$RUNNER_TEMP/upstream" ]]; then options+=(--channel "$RUNNER_TEMP/upstream"); fi
          feedstock-gen verify "${options[@]}" "$RUNNER_TEMP/built"
"""

MERGE = """\
  merge:
    name: Merge into a channel
    needs: [<<needs>>]
    if: >-
      !cancelled() && !contains(needs.*.result, 'failure') && !contains(needs.*.result, 'cancelled')
      && (<<any_built>>)
    runs-on: <<runner>>
    timeout-minutes: 60
<<permissions>>
    steps:
<<set_up>>
      - name: Get every job's packages
        uses: <<download>>
        with:
          pattern: packages-*
          merge-multiple: true
          path: ${{ runner.temp }}/packages
      - name: Index them, and check what the solver picks
        run: |
          feedstock-gen publish --output-dir "$RUNNER_TEMP/packages" --to "$RUNNER_TEMP/channel" \\
            --allow-licensed
          feedstock-gen verify --no-install "$RUNNER_TEMP/channel"
      - name: Keep the channel
        uses: <<upload>>
        with:
          name: channel
          path: ${{ runner.temp }}/channel
          compression-level: 0
          overwrite: true
          retention-days: 7
"""

PUBLISH = """\
  # Apart from the merge, so that no job of a pull request is handed a secret.
  publish:
    name: Publish
    needs: [merge]
    if: >-
      !cancelled() && needs.merge.result == 'success'
      && github.event_name == 'push' && github.ref_type == 'tag'<<has_channel>>
    runs-on: <<runner>>
    timeout-minutes: 60
    environment: publish
    concurrency: publish
<<permissions>>
    steps:
<<set_up>>
      - name: Get the channel
        uses: <<download>>
        with:
          name: channel
          path: ${{ runner.temp }}/channel
      - name: Publish
        env:
          CHANNEL: <<channel>>
          S3_ENDPOINT_URL: ${{ vars.S3_ENDPOINT_URL }}
          S3_REGION: ${{ vars.S3_REGION }}
          S3_ACCESS_KEY_ID: ${{ secrets.S3_ACCESS_KEY_ID }}
          S3_SECRET_ACCESS_KEY: ${{ secrets.S3_SECRET_ACCESS_KEY }}
          FEEDSTOCK_GEN_CHANNEL_TOKEN: ${{ secrets.CHANNEL_TOKEN }}
        # A tag rebuilds every job, and a rebuild has other bytes: only new file names go out.
        run: |
          feedstock-gen publish --output-dir "$RUNNER_TEMP/channel" --to "$CHANNEL" \\
            --skip-existing<<licensed>>
"""
