name: flakewarden gate
description: Run a test command under flakewarden's disabled list.

inputs:
  command:
    description: The test command, as for a step's `run` with bash.
    required: true
  list:
    description: The disabled list, as a file or a URL.
  token:
    description: Sent with the request for the list, as a Bearer token.
  reports:
    description: The files, folders or globs that the command writes, one on each line.
  runner:
    description: jest, vitest, playwright, go, nextest or pytest, if the command does not show it.
  platform:
    description: Platforms besides the operating system, with commas between them.
  output:
    description: Where to write one JUnit report with every attempt.
  rerun-disabled:
    description: With `true`, only the disabled tests run, many times each.
  repeat:
    description: How many times.
  repeat-timeout:
    description: The seconds after which one of those repeats is ended.
  working-directory:
    description: Where the command runs. Paths in the other inputs start there.
    default: .
  python:
    description: A Python 3.11 or later with pip, for a machine that actions/setup-python does not serve.

# Inputs reach the scripts as variables, and only `command` is ever read as shell text.
runs:
  using: composite
  steps:
    - id: python
      if: ${{ !inputs.python }}
      uses: actions/setup-python@v6
      with:
        python-version: 3.11 - 3.14 # a range, so that one which the machine has will do
        update-environment: false

    # The job's PATH and packages stay as they are. The code runs from this checkout, which saves a build.
    - id: install
      shell: bash
      env:
        PYTHON: ${{ inputs.python || steps.python.outputs.python-path }}
      run: |
        venv=$RUNNER_TEMP/flakewarden-gate
        python=$venv/bin/python
        [ "$RUNNER_OS" != Windows ] || python=$venv/Scripts/python.exe
        "$PYTHON" -I -m venv --clear --without-pip "$venv"
        PIP_REQUIRE_VIRTUALENV='' PIP_USER='' PIP_CONSTRAINT='' "$PYTHON" -I -m pip --python "$python" install \
          --quiet --disable-pip-version-check --no-deps --requirement "$GITHUB_ACTION_PATH/config/gate-requirements.txt"
        packages=$("$python" -I -c 'import sysconfig; print(sysconfig.get_path("purelib"), end="")')
        printf '%s\n' "$GITHUB_ACTION_PATH/bot" "$GITHUB_ACTION_PATH/plugin" >"$packages/flakewarden.pth"
        echo "python=$python" >>"$GITHUB_OUTPUT"

    - id: gate
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        GATE_PYTHON: ${{ steps.install.outputs.python }}
        GATE_COMMAND: ${{ inputs.command }}
        GATE_LIST: ${{ inputs.list }}
        GATE_TOKEN: ${{ inputs.token }}
        GATE_REPORTS: ${{ inputs.reports }}
        GATE_RUNNER: ${{ inputs.runner }}
        GATE_PLATFORM: ${{ inputs.platform }}
        GATE_OUTPUT: ${{ inputs.output }}
        GATE_RERUN_DISABLED: ${{ inputs.rerun-disabled }}
        GATE_REPEAT: ${{ inputs.repeat }}
        GATE_REPEAT_TIMEOUT: ${{ inputs.repeat-timeout }}
        GATE_JOB_ID: ${{ job.check_run_id }}
      run: |
        export -n "${!GATE_@}"
        [ -z "$GATE_TOKEN" ] || export FLAKEWARDEN_LIST_TOKEN=$GATE_TOKEN

        gate=("$GATE_PYTHON" -I -m flakewarden.gate)
        option() { [ -z "$2" ] || gate+=("--$1=$2"); }
        option list "$GATE_LIST"
        option runner "$GATE_RUNNER"
        option platform "$GATE_PLATFORM"
        option output "$GATE_OUTPUT"
        option repeat "$GATE_REPEAT"
        option repeat-timeout "$GATE_REPEAT_TIMEOUT"
        option job-id "$GATE_JOB_ID"
        while read -r path; do option reports "$path"; done <<<"$GATE_REPORTS"
        case $GATE_RERUN_DISABLED in
          true) gate+=(--rerun-disabled) ;;
          false | '') ;;
          *) echo "error: rerun-disabled must be true or false." >&2; exit 2 ;;
        esac

        # One program with its arguments is passed word by word, so that gate can add to them.
        command=${GATE_COMMAND%$'\n'}
        as_words="words=($command"$'\n)'
        words=("$BASH" --noprofile --norc -eo pipefail -c "$command")
        if [[ -z $command ]]; then
          words=()
        elif [[ ${command//$'\\\n'/} != *$'\n'* ]] && type -P "${command%% *}" >/dev/null &&
          "$BASH" -n -c "$as_words" 2>/dev/null; then
          eval "$as_words"
        fi
        exec "${gate[@]}" -- "${words[@]}"
