- id: memscope
  name: memscope
  description: Stop the commit that makes an agent's instructions wrong.
  entry: memscope audit . --base HEAD
  language: python
  # A change to code breaks an instruction as often as a change to the line does, and a deletion passes no file.
  always_run: true
  pass_filenames: false
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
