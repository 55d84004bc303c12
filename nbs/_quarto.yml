project:
  type: website
  post-render: ../.ci/mend_llms.py

metadata-files: [nbdev.yml, ../_quarto.yml, sidebar.yml]
