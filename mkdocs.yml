# The site is built by Zensical, the successor of Material for MkDocs.
# `make docs` copies the manual, and the files that it links to, into docs_dir with the layout of the repository. The
# same relative links therefore work on the site and in the repository.
site_name: Yukon
docs_dir: build/manual

theme:
  font: false # nothing is fetched from another site
  palette:
    primary: green
  features: [navigation.sections, content.code.copy]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - tables
  - toc:
      permalink: true

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [., agents, experiments]
          options:
            filters: ["!^_", "^__call__$"]
            show_source: false
            show_root_toc_entry: false
            separate_signature: true
            merge_init_into_class: true
            docstring_section_style: list
            docstring_options:
              warn_missing_types: false

nav:
  - Home: README.md
  - Tutorials:
      - docs/learners.md
      - docs/training.md
      - docs/benchmarks.md
      - docs/watching.md
  - How-to guides:
      - docs/search.md
      - docs/agents.md
      - docs/libraries.md
      - docs/reports.md
      - docs/sweeps.md
      - docs/advice.md
      - docs/playing.md
  - Explanation:
      - docs/results.md
      - docs/mini.md
      - docs/luck.md
      - docs/solver.md
      - docs/shipped-agent.md
      - docs/architecture.md
  - Reference:
      - docs/environment.md
      - docs/api/yukon_env.md
      - docs/api/yukon_agents.md
      - docs/api/yukon_experiments.md
      - CHANGELOG.md
      - CONTRIBUTING.md
