- run: pipx install "git+$SOURCE"
  shell: bash
  env:
    SOURCE: __SOURCE__
- run: flakewarden gate --reports junit.xml -- YOUR_TEST_COMMAND
  env:
    FLAKEWARDEN_LIST: __LIST__
    FLAKEWARDEN_LIST_TOKEN: ${{ github.token }}
- uses: actions/upload-artifact@v7
  if: ${{ !cancelled() }}
  with:
    name: junit-${{ job.check_run_id }}
    path: junit.xml
