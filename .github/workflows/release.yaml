# On a tag vX.Y.Z, publishes the binaries, the image and the chart under this repository's own name.
# The variable REGISTRY names the host that takes the last two, and that must accept the workflow's token.
name: Release
on:
  push:
    tags: ['v*']
permissions:
  contents: read
env:
  REGISTRY: ${{ vars.REGISTRY }}
defaults:
  run:
    shell: bash
jobs:
  package:
    strategy:
      matrix:
        include:
          - {architecture: amd64, runner: ubuntu-24.04}
          - {architecture: arm64, runner: ubuntu-24.04-arm}
    runs-on: ${{ matrix.runner }}
    container: debian:12
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/debian
      - run: scripts/package "${REGISTRY:?set this variable of the repository}/${GITHUB_REPOSITORY,,}"
      - name: Hold the program, the chart and the tag to one version
        run: ls dist/gpu-preflight-"${GITHUB_REF_NAME#v}"{.tgz,-linux-*.tar.gz}
      - name: Run the unit tests on this architecture
        run: scripts/build release unit-tests && build/release/unit-tests
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.architecture }}
          path: dist
  publish:
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: built
      - name: Gather the files
        run: |
          mkdir dist
          cp built/arm64/* dist
          cp built/amd64/* dist
          scripts/index-release dist "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME"
      - name: Publish the image and the chart
        run: |
          version=${GITHUB_REF_NAME#v}
          image=$REGISTRY/${GITHUB_REPOSITORY,,}
          docker login "$REGISTRY" --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          helm registry login "$REGISTRY" --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          for architecture in amd64 arm64; do
            docker load --input "dist/gpu-preflight-image-$version-$architecture.tar"
            docker tag "$image:$version" "$image:$version-$architecture"
            docker push "$image:$version-$architecture"
          done
          docker buildx imagetools create --tag "$image:$version" "$image:$version"-{amd64,arm64}
          helm push "dist/gpu-preflight-$version.tgz" "oci://$image/charts"
      - name: Publish the files
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/*
