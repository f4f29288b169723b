- id: rhlint
  name: rhlint
  description: Catch AI coding agents cheating in the change being committed or pushed.
  entry: rhlint check --staged
  language: python
  pass_filenames: false
  always_run: true # a commit that only deletes files passes no file names
  verbose: true # or warnings, which do not fail the hook, would be hidden
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
