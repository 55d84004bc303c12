# In a file of this name because nbdev-readme, which renders one page alone, then leaves it out.
website:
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
      - section: Survey
        contents: survey/*.ipynb
      - text: Benchmarks
        href: benchmarks.ipynb
      - section: API reference
        contents:
          - auto: api/*.ipynb
          - section: Utilities
            contents: api/utils/*.ipynb
          - section: Text
            contents: api/text/*.ipynb
          - section: Neural networks
            contents: api/nn/*.ipynb
          - section: Evaluation
            contents: api/evaluation/*.ipynb
          - section: Tables
            contents:
              - auto: api/tables/*.ipynb
              - section: Formats
                contents: api/tables/formats/*.ipynb
          - section: Clustering
            contents: api/clustering/*.ipynb
          - section: Encoders
            contents:
              - auto: api/encoders/*.ipynb
              - section: Pretrained
                contents: api/encoders/pretrained/*.ipynb
              - section: Word vectors
                contents: api/encoders/word_vectors/*.ipynb
              - section: Language models
                contents: api/encoders/language_models/*.ipynb
              - section: Self-supervised
                contents: api/encoders/self_supervised/*.ipynb
              - section: Tagger
                contents: api/encoders/tagger/*.ipynb
          - section: Training
            contents: api/training/*.ipynb
          - section: Model
            contents: api/model/*.ipynb
          - section: Explaining
            contents:
              - auto: api/explain/*.ipynb
              - section: Report
                contents: api/explain/report/*.ipynb
          - section: Experiments
            contents:
              - auto: api/experiments/*.ipynb
              - section: Thesis
                contents: api/experiments/thesis/*.ipynb
              - section: Survey
                contents: api/experiments/survey/*.ipynb
              - section: Benchmarks
                contents: api/experiments/benchmarks/*.ipynb
          - section: Commands
            contents: api/commands/*.ipynb
      - text: Architecture
        href: architecture.ipynb
