# The project's own linters, so that their versions are those of CI.
repos:
  - repo: local
    hooks:
      - id: lint
        name: make lint
        entry: make lint
        language: system
        types_or: [python, html]
        pass_filenames: false
