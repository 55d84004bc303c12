# The site's configuration. nbs/_quarto.yml includes this file, so paths start from nbs/.
website:
  title: textclust
  # Also makes nbdev render the site in one pass, which is the only mode that reads this file.
  llms-txt: true
  page-navigation: true
  search:
    location: sidebar
    type: overlay
  page-footer:
    center: "textclust is free software under the Apache License 2.0."
  sidebar:
    style: docked
    collapse-level: 1
    contents:
      - text: Home
        href: index.ipynb
      - text: Tutorial
        href: guides/tutorial.ipynb
      - section: How-tos
        contents: guides/**/!(tutorial).ipynb
      - section: Thesis
        contents: thesis/*.ipynb
      - text: Benchmarks
        href: benchmarks.ipynb
      - section: API reference
        contents:
          - auto: api/*.ipynb
          - section: Text
            contents: api/text/*.ipynb
          - section: Encoders
            contents: api/encoders/*.ipynb
          - section: Training
            contents: api/training/*.ipynb
          - section: Clustering
            contents: api/clustering/*.ipynb
          - section: Evaluation
            contents: api/evaluation/*.ipynb
          - section: Tables
            contents: api/tables/*.ipynb
          - section: Report
            contents: api/report/*.ipynb
          - section: Commands
            contents: api/commands/*.ipynb
          - section: Experiments
            contents: api/experiments/*.ipynb
      - text: Architecture
        href: architecture.ipynb

format-links: false
format:
  html:
    # The default theme and MathML need no fonts or scripts from the network.
    theme: [default, site/theme.scss]
    html-math-method: mathml
    highlight-style: github
    filters: [site/pages.lua]
    toc: true
    grid:
      sidebar-width: 270px
      body-width: 900px
      margin-width: 220px
