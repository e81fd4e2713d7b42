version: "2"

run:
  # Several runs may share a machine.
  allow-parallel-runners: true
  build-tags:
    - gpu
    - integration

linters:
  default: standard
  enable:
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
  exclusions:
    presets:
      - std-error-handling

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable:
    - gofmt
