name: CI
on:
  push:
  pull_request:
  schedule:
    - cron: "0 3 * * 1"
permissions:
  contents: read

jobs:
  plain:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          # The template is generated from this clone, and cargo needs it whole.
          fetch-depth: 0
      - uses: taiki-e/install-action@nextest
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
        shell: bash -el {0}
      - run: ./x nextest archive --workspace --archive-file tests.tar.zst
      - run: cp "$(command -v cargo-nextest)" .
      - uses: actions/upload-artifact@v4
        with:
          name: tests
          path: |
            tests.tar.zst
            cargo-nextest

  weekly:
    if: github.event_name == 'schedule'
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: mamba-org/setup-micromamba@v2
      - shell: bash -el {0}
        run: |
          source .ci/install
          ./x build
          .ci/check-docs slow root
          sudo apt-get install -y munge slurmctld slurmd slurm-client
          sudo env PATH="$PATH" .ci/check-docs root slurm docs/clusters.md
          cargo deny check advisories

  # It needs only the NVIDIA driver. A fork's code never runs on your own machine.
  gpu:
    if: vars.GPU_RUNNER != '' && !github.event.pull_request.head.repo.fork
    needs: plain
    runs-on: ${{ vars.GPU_RUNNER }}
    env:
      WARPIX_REQUIRE_GPU: "1"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: tests
      - run: chmod +x cargo-nextest
      - run: ./cargo-nextest nextest run --archive-file tests.tar.zst --workspace-remap . --no-fail-fast
