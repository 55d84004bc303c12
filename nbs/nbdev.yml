project:
  output-dir: _docs

website:
  title: "textclust"
  site-url: "/"
  description: "Sort short texts into your own categories from a handful of labels, and find the categories you missed."
  repo-branch: main
  repo-url: ""

format-links:
  - html
  - format: commonmark
    text: Markdown
