- uses: __ACTION__
  with:
    command: YOUR_TEST_COMMAND
    list: __LIST__
    token: ${{ github.token }}
    reports: report.xml
    output: junit.xml
- uses: actions/upload-artifact@v7
  if: ${{ !cancelled() }}
  with:
    name: junit-${{ job.check_run_id }}
    path: junit.xml
