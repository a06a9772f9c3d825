# The hooks run the tools of the active environment, so their versions are those of pyproject.toml.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: ruff check --fix --force-exclude
        language: system
        types_or: [python, jupyter]
      - id: ruff-format
        name: ruff format
        entry: ruff format --force-exclude
        language: system
        types_or: [python, jupyter]
      - id: mypy
        name: mypy
        entry: mypy
        language: system
        files: ^poolbook/.*\.py$
        pass_filenames: false
      - id: javascript
        name: JavaScript lint and types
        entry: npm run check
        language: system
        files: \.(js|ts)$
        pass_filenames: false
