- run: pip install "git+$SOURCE#subdirectory=plugin" pytest-rerunfailures
  shell: bash
  env:
    SOURCE: __SOURCE__
- run: pytest --reruns 2 --junitxml=junit.xml
  env:
    FLAKEWARDEN_LIST: __LIST__
    FLAKEWARDEN_LIST_TOKEN: ${{ github.token }}
    FLAKEWARDEN_JOB_ID: ${{ job.check_run_id }}
- uses: actions/upload-artifact@v7
  if: ${{ !cancelled() }}
  with:
    name: junit-${{ job.check_run_id }}
    path: junit.xml
