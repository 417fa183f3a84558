name: memscope
description: Annotate what a pull request breaks in an agent's instructions, and show what it changes in them.

inputs:
  path:
    description: The project's folder.
    default: .
  base:
    description: The revision to compare with. By default a pull request's base branch; without either, all findings count.
    default: ""
  fail-on:
    description: The checks that fail the job, with commas between, or none. By default all that are sure.
    default: ""

# Inputs reach the shell only as variables, so none can become a command.
runs:
  using: composite
  steps:
    - name: Install memscope
      shell: bash
      # -I keeps Python from importing what the pull request put in the current folder.
      run: |
        python3 -I -m venv "$RUNNER_TEMP/memscope"
        "$RUNNER_TEMP/memscope/bin/python" -I -m pip install --quiet --disable-pip-version-check \
          --constraint "$GITHUB_ACTION_PATH/constraints.txt" "$GITHUB_ACTION_PATH"

    - name: Audit the agent's instructions
      shell: bash
      env:
        PROJECT: ${{ inputs.path }}
        BASE: ${{ inputs.base }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: |
        # A message may name a file, and the runner obeys ##[ anywhere in a line.
        memscope() { { "$RUNNER_TEMP/memscope/bin/memscope" "$@" 2>&1 >&3 | sed 's/##\[/## [/g' >&2; } 3>&1; }
        base=${BASE:-${GITHUB_BASE_REF:+origin/$GITHUB_BASE_REF}}
        if [ -n "$base" ]; then
          memscope mirror --base="$base" --format markdown -- "$PROJECT" >> "$GITHUB_STEP_SUMMARY"
        elif [ "$(git rev-parse --is-shallow-repository)" = true ]; then
          echo "::error::memscope needs the whole history, and this is a shallow clone. Give the checkout fetch-depth: 0."
          exit 2
        fi
        memscope audit ${base:+"--base=$base"} ${FAIL_ON:+"--fail-on=$FAIL_ON"} --format github -- "$PROJECT"
