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


def free_disk(condition: str = "") -> str:
    return f"""\
      - name: Free the disk of SDKs that no build uses
        # Only on a machine that GitHub throws away after the job.
        if: {condition}runner.environment == 'github-hosted'
        run: |
          sudo rm -rf /usr/local/lib/android /usr/share/dotnet /usr/local/.ghcup /usr/share/swift \\
            /usr/local/julia* /usr/lib/jvm /opt/hostedtoolcache/CodeQL /opt/az /opt/microsoft \\
            /usr/lib/google-cloud-sdk /usr/local/share/powershell /usr/local/share/chromium
          df -h "$RUNNER_TEMP"
"""


def _keep(name: str, path: str, *, days: int = 7, missing: str = "error") -> str:
    return f"""\
        uses: actions/upload-artifact@{_UPLOAD}
        with:
          name: {name}
          path: {path}
          if-no-files-found: {missing}
          compression-level: 0
          overwrite: true
          retention-days: {days}"""


def _report(name: str) -> str:
    return f"""\
      - name: Note how the job ended
        if: always()
        env:
          NAME: {name}
          STATUS: ${{{{ job.status }}}}
        run: |
          mkdir -p "$RUNNER_TEMP/reports"
          echo "$STATUS" >"$RUNNER_TEMP/reports/$NAME.status"
      - name: Keep the report
        if: always()
{_keep(f"report-{name}", "${{ runner.temp }}/reports")}"""


_RESTORE_CACHE = f"""\
      - name: Restore the compiler cache
        if: matrix.compiles
        uses: actions/cache/restore@{_CACHE}
        with:
          path: ${{{{ runner.temp }}}}/cache/ccache
          key: ccache-${{{{ matrix.job }}}}-${{{{ github.run_id }}}}-${{{{ github.run_attempt }}}}
          # Failing its own, a sibling variant's has most of the objects.
          restore-keys: |
            ccache-${{{{ matrix.job }}}}-
            ccache-${{{{ matrix.recipe }}}}_${{{{ matrix.platform }}}}_"""

# A shard and the build that follows it must compile with the same options.
_BUILD_STEP = """\
        # Ends before the job's limit, which leaves time to keep the cache.
        timeout-minutes: ${{ matrix.build_minutes }}
        env:
          NAME: ${{ matrix.name }}
          RECIPE: ${{ matrix.recipe }}
          PLATFORM: ${{ matrix.platform }}
          VARIANT: ${{ matrix.variant }}
          SHARD: ${{ matrix.shard }}
          ACCEPT_LICENSE: ${{ matrix.accept_license }}
          CCACHE_DIR: ${{ runner.temp }}/cache/ccache
          # With a limit, ccache could drop objects before the build has asked for them.
          CCACHE_MAXSIZE: "0"
        run: |
          mkdir -p "$RUNNER_TEMP/reports" "$RUNNER_TEMP/cache/ccache"
          # ccache touches each file that it uses, so those are newer than this one.
          touch "$RUNNER_TEMP/started"
          options=(--platform "$PLATFORM" --variant "$VARIANT" --cache-dir "$RUNNER_TEMP/cache")
          if [[ -n "$SHARD" ]]; then options+=(--shard "$SHARD"); fi
          if [[ -z "$SHARD" ]]; then options+=(--require-tests); fi
          if [[ "$ACCEPT_LICENSE" == true ]]; then options+=(--accept-license); fi
          if [[ -d "$RUNNER_TEMP/upstream" ]]; then options+=(--channel "$RUNNER_TEMP/upstream"); fi
          # With exec, the signal at a time-out reaches feedstock-gen, which ends the compilers.
          exec feedstock-gen build "$RECIPE" "${options[@]}" --json \\
            >"$RUNNER_TEMP/reports/$NAME.build.json\""""

_KEEP_LOG = f"""\
      - name: Keep the log of a failure
        if: failure()
{_keep("log-${{ matrix.name }}", "output/.feedstock-gen/logs", missing="ignore")}
          include-hidden-files: true"""

_SHARED = {
    "free_disk_if_needed": free_disk("matrix.free_disk && "),
    "build_step": _BUILD_STEP,
    "report": _report("${{ matrix.name }}"),
    "gpu_report": _report("${{ matrix.name }}-gpu"),
    "keep_plan": _keep("report-plan", "${{ runner.temp }}/reports"),
    "keep_shard": _keep("ccache-${{ matrix.name }}", "${{ runner.temp }}/shard", days=3),
    "keep_packages": _keep("packages-${{ matrix.name }}", "output/*/*.conda"),
    "keep_channel": _keep("channel", "${{ runner.temp }}/channel"),
    "keep_log": _KEEP_LOG,
    "set_up": _set_up(),
    "set_up_with_history": _set_up("\n          fetch-depth: 0"),
    "permissions": "    permissions:\n      contents: read",
    "restore_cache": _RESTORE_CACHE,
    "save_cache": f"actions/cache/save@{_CACHE}",
    "download": f"actions/download-artifact@{_DOWNLOAD}",
}


def fill(text: str, **values: str) -> str:
    """Replaces the marks in one pass, so that a value is never read as a mark."""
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
          PRIVATE: ${{ github.event.repository.private }}
        run: |
          options=(--json)
          if [[ -n "$BASE" ]]; then options+=(--changed-since "$BASE"); fi
          if [[ "$PRIVATE" == true ]]; then options+=(--private); fi
          list() {
            found="$(feedstock-gen matrix "${options[@]}" --stage "$2")"
            echo "$1=$found" >>"$GITHUB_OUTPUT"
          }
<<stages>>
          mkdir -p "$RUNNER_TEMP/reports"
          feedstock-gen matrix "${options[@]}" >"$RUNNER_TEMP/reports/plan.json"
      - name: Keep the plan for the summary
<<keep_plan>>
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
            --allow-licensed --no-install-check
""")

TAKE_SHARDS = fill("""\
      - name: Get what the shards compiled
        if: matrix.shard_artifacts
        continue-on-error: true
        uses: <<download>>
        with:
          pattern: ${{ matrix.shard_artifacts }}
          merge-multiple: true
          path: ${{ runner.temp }}/shards
      - name: Add it to the compiler cache
        if: matrix.shard_artifacts
        env:
          SHARDS: ${{ matrix.shards }}
        run: |
          shopt -s nullglob
          mkdir -p "$RUNNER_TEMP/cache"
          taken=0
          for archive in "$RUNNER_TEMP"/shards/*.tar; do
            if tar -xf "$archive" -C "$RUNNER_TEMP/cache"; then taken=$((taken + 1)); fi
            rm "$archive"
          done
          if ((taken < SHARDS)); then
            echo "::warning::$taken of $SHARDS shards arrived; this job compiles the rest itself."
          fi
""")

# A stage with no job is skipped, and `!cancelled()` lets the later ones run all the same.
MATRIX_JOB = """\
  <<id>>:
    name: ${{ matrix.name }}<<title>>
    needs: [<<needs>>]
    if: >-
      !cancelled() && needs.plan.result == 'success'
      && fromJSON(needs.plan.outputs.<<id>>).include[0]
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.<<id>>) }}
<<permissions>>
"""

SHARDS = """\
    runs-on: ${{ matrix.runner }}
    timeout-minutes: ${{ matrix.job_minutes }}
    # The build compiles whatever a shard leaves undone.
    continue-on-error: true
    steps:
<<free_disk_if_needed>>\
<<set_up>>
<<needed>>\
<<restore_cache>>
      - name: Compile a share of the objects
<<build_step>>
      - name: Pack them
        if: always()
        env:
          NAME: ${{ matrix.name }}
        run: |
          mkdir -p "$RUNNER_TEMP/shard"
          cd "$RUNNER_TEMP/cache"
          find ccache -type f -newer ../started -print0 |
            tar --null --files-from - -cf "../shard/$NAME.tar"
      - name: Hand them on
        if: always()
<<keep_shard>>
<<keep_log>>
<<report>>
"""

BUILD = """\
    runs-on: ${{ matrix.runner }}
    timeout-minutes: ${{ matrix.job_minutes }}
    steps:
<<free_disk_if_needed>>\
<<set_up>>
<<needed>>\
<<restore_cache>>
<<shards>>\
      - name: Build and test
<<build_step>>
      - name: Drop the objects that this build did not use
        if: matrix.compiles
        run: find "$RUNNER_TEMP/cache/ccache" -type f ! -newer "$RUNNER_TEMP/started" -delete
      - name: Save the compiler cache, so that a rerun goes on from here
        if: always() && matrix.compiles
        uses: <<save_cache>>
        with:
          path: ${{ runner.temp }}/cache/ccache
          key: ccache-${{ matrix.job }}-${{ github.run_id }}-${{ github.run_attempt }}
      - name: Verify
        env:
          NAME: ${{ matrix.name }}
        run: |
          options=(--cache-dir "$RUNNER_TEMP/cache")
          if [[ -d "$RUNNER_TEMP/upstream" ]]; then options+=(--channel "$RUNNER_TEMP/upstream"); fi
          feedstock-gen verify "${options[@]}" --json output |
            tee "$RUNNER_TEMP/reports/$NAME.verify.json"
      - name: Keep the packages
<<keep_packages>>
<<keep_log>>
<<report>>
"""

GPU = """\
    runs-on: ${{ matrix.gpu_runner }}
    timeout-minutes: 60
    steps:
<<set_up>>
<<needed>>\
      - name: Get the built packages
        uses: <<download>>
        with:
          name: packages-${{ matrix.name }}
          path: ${{ runner.temp }}/built
      - name: Test them on the GPU
        env:
          NAME: ${{ matrix.name }}-gpu
        run: |
          mkdir -p "$RUNNER_TEMP/reports"
          options=(--gpu)
          if [[ -d "$RUNNER_TEMP/upstream" ]]; then options+=(--channel "$RUNNER_TEMP/upstream"); fi
          feedstock-gen verify "${options[@]}" --json "$RUNNER_TEMP/built" |
            tee "$RUNNER_TEMP/reports/$NAME.verify.json"
<<gpu_report>>
"""

MERGE = """\
  # It runs after a failure too, and takes the packages of the jobs that passed.
  merge:
    name: Merge into a channel
    needs: [<<needs>>]
    if: >-
      !cancelled() && (<<any_ran>>)
    runs-on: <<runner>>
    timeout-minutes: 60
<<permissions>>
    steps:
<<free_disk>>\
<<set_up>>
      - name: Get every job's report
        uses: <<download>>
        with:
          pattern: report-*
          merge-multiple: true
          path: ${{ runner.temp }}/reports
      - name: Write the run's summary
        run: feedstock-gen ci summary "$RUNNER_TEMP/reports" >>"$GITHUB_STEP_SUMMARY"
      - name: Get every job's packages
        uses: <<download>>
        with:
          pattern: packages-*
          path: ${{ runner.temp }}/packages
      - name: Index those that passed
        run: |
          feedstock-gen ci gather "$RUNNER_TEMP/reports" "$RUNNER_TEMP/packages" \\
            --to "$RUNNER_TEMP/passed"
          feedstock-gen publish --output-dir "$RUNNER_TEMP/passed" --to "$RUNNER_TEMP/channel" \\
            --allow-licensed --no-install-check
      - name: Keep the channel
<<keep_channel>>
      - name: Check what the solver picks
        run: feedstock-gen verify --no-install --verbose "$RUNNER_TEMP/channel"
"""

IDENTITY = "\n      id-token: write # prefix.dev takes GitHub's word for who is publishing"
S3_SETTINGS = """
          S3_ENDPOINT_URL: ${{ vars.S3_ENDPOINT_URL }}
          S3_REGION: ${{ vars.S3_REGION }}
          S3_ACCESS_KEY_ID: ${{ secrets.S3_ACCESS_KEY_ID }}
          S3_SECRET_ACCESS_KEY: ${{ secrets.S3_SECRET_ACCESS_KEY }}"""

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
<<permissions>><<identity>>
    steps:
<<free_disk>>\
<<set_up>>
      - name: Get the channel
        uses: <<download>>
        with:
          name: channel
          path: ${{ runner.temp }}/channel
      - name: Publish
        env:
          CHANNEL: <<channel>><<s3_settings>>
          FEEDSTOCK_GEN_CHANNEL_TOKEN: ${{ secrets.CHANNEL_TOKEN }}
        # A tag rebuilds every job, and only new file names go out. A version that lacks one of its
        # CUDA builds is held back, since a GPU user would get its CPU build.
        run: |
          feedstock-gen publish --output-dir "$RUNNER_TEMP/channel" --to "$CHANNEL" \\
            <<options>>
"""
