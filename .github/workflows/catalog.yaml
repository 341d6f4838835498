# Proposes the registry's list of driver images, and the operator's new chart releases, for the built-in catalog.
# The repository must let Actions open pull requests.
name: Catalog
on:
  schedule:
    - cron: '17 5 * * 1'
  workflow_dispatch:
permissions:
  contents: read
jobs:
  list:
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/debian
      - run: scripts/build
      - run: build/release/gpu-preflight catalog refresh --registry nvcr.io --output listing.json
      - uses: actions/upload-artifact@v4
        with:
          name: listing
          path: listing.json
  propose:
    needs: list
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      pull-requests: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: listing
      - run: scripts/merge_catalog.py listing.json
      - uses: actions/checkout@v4
        with:
          repository: NVIDIA/gpu-operator
          path: build/gpu-operator
          fetch-depth: 0
          persist-credentials: false
      - run: scripts/add-new-chart-releases build/gpu-operator
      - name: Open a pull request, or renew the open one
        # A chart that the model does not understand fails the run, and must not hold back the images.
        if: ${{ !cancelled() }}
        run: |
          git config user.name 'github-actions[bot]'
          git config user.email 'github-actions[bot]@users.noreply.github.com'
          git switch --create catalog-refresh
          git commit rules/data --message 'Refresh the catalog'
          git push --force origin catalog-refresh
          if [ -z "$(gh pr list --head catalog-refresh)" ]; then
            gh pr create --head catalog-refresh --title 'Refresh the catalog' \
              --body 'From the tags of the registry and of the operator. For a new release, follow docs/extending.md. Close and reopen this pull request to start CI on it.'
          fi
