# ClusterFuzzLite: a short run on each pull request, a long one each night, and weekly pruning of
# the corpus that they share.
name: Fuzz

on:
  pull_request:
  schedule:
    - cron: '17 1 * * *'
    - cron: '17 9 * * 0'

permissions:
  actions: read
  contents: read

env:
  MODE: >-
    ${{ github.event_name == 'pull_request' && 'code-change' ||
        github.event.schedule == '17 9 * * 0' && 'prune' || 'batch' }}

jobs:
  fuzz:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        # Pruning is done once, with the sanitizer that builds every harness.
        sanitizer: >-
          ${{ fromJSON(github.event.schedule == '17 9 * * 0' && '["address"]' ||
              '["address", "undefined", "memory"]') }}
    steps:
      # The actions read the image's version from project.yaml, before their own checkout.
      - uses: actions/checkout@v4
      - uses: google/clusterfuzzlite/actions/build_fuzzers@v1
        with:
          language: c
          sanitizer: ${{ matrix.sanitizer }}
          github-token: ${{ secrets.GITHUB_TOKEN }}
      - uses: google/clusterfuzzlite/actions/run_fuzzers@v1
        with:
          language: c
          sanitizer: ${{ matrix.sanitizer }}
          github-token: ${{ secrets.GITHUB_TOKEN }}
          mode: ${{ env.MODE }}
          fuzz-seconds: ${{ env.MODE == 'batch' && 7200 || 600 }}
