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
      - section: Reference
        contents: reference/*.ipynb
      - section: Thesis
        contents: thesis/*.ipynb
      - section: Survey
        contents: survey/*.ipynb
      - text: Benchmarks
        href: benchmarks.ipynb
      - text: Bibliography
        href: bibliography.ipynb
      - text: Architecture
        href: architecture.ipynb
      # In reading order: from the estimators along the default path, and then all that stands beside it.
      - section: Source
        contents:
          - section: The estimators
            contents:
              - api/package.ipynb
              - api/clusterer.ipynb
              - api/classifier.ipynb
              - api/multilabel.ipynb
              - api/storage.ipynb
              - api/example.ipynb
              - api/inputs.ipynb
              - api/labels.ipynb
          - section: Text
            contents:
              - api/text/markup.ipynb
              - api/text/boilerplate.ipynb
              - api/text/cleaning.ipynb
              - api/text/tokens.ipynb
              - api/text/vocabulary.ipynb
              - api/text/tfidf.ipynb
              - api/text/batches.ipynb
              - api/text/passages.ipynb
              - api/text/stopwords.ipynb
          - section: The default engine
            contents:
              - api/clustering/engine.ipynb
              - api/clustering/sampling.ipynb
              - api/clustering/space.ipynb
              - api/clustering/corpus.ipynb
              - api/clustering/scores.ipynb
              - api/clustering/tokens.ipynb
              - api/clustering/stacking.ipynb
              - api/clustering/shares.ipynb
              - api/clustering/self_training.ipynb
              - api/clustering/representativeness.ipynb
              - api/clustering/merging.ipynb
              - api/clustering/discovery.ipynb
              - api/clustering/candidates.ipynb
              - api/clustering/codebook.ipynb
              - api/clustering/multilabel.ipynb
              - api/clustering/settings.ipynb
          - section: The model
            contents:
              - api/model/fitting.ipynb
              - api/model/data.ipynb
              - api/model/selection.ipynb
              - api/model/codebook.ipynb
              - api/model/label_sets.ipynb
              - api/features.ipynb
              - api/model/head.ipynb
              - api/model/calibration.ipynb
              - api/model/outliers.ipynb
              - api/model/predictor.ipynb
              - api/model/fitted.ipynb
              - api/model/remainder.ipynb
              - api/model/decisions.ipynb
              - api/model/updating.ipynb
              - api/model/regrouping.ipynb
              - api/model/estimator.ipynb
              - api/model/state.ipynb
              - api/model/cascade.ipynb
              - api/model/forecast.ipynb
              - api/model/dask.ipynb
          - section: Explaining
            contents:
              - api/explain/description.ipynb
              - api/explain/keyphrases.ipynb
              - api/explain/candidates.ipynb
              - api/explain/suggestions.ipynb
              - api/explain/quality.ipynb
              - api/explain/counts.ipynb
              - api/explain/segments.ipynb
              - api/explain/drift.ipynb
              - api/explain/words.ipynb
              - api/explain/count_plots.ipynb
              - api/explain/maps.ipynb
              - api/explain/estimator.ipynb
              - api/explain/editing.ipynb
              - section: Shared views
                contents:
                  - api/explain/views/elements.ipynb
                  - api/explain/views/browser.ipynb
                  - api/explain/views/listing.ipynb
                  - api/explain/views/trust.ipynb
              - section: The report
                contents:
                  - api/explain/report/page.ipynb
                  - api/explain/report/chart.ipynb
                  - api/explain/report/confusions.ipynb
                  - api/explain/report/rows.ipynb
                  - api/explain/report/template.ipynb
              - section: The workbench
                contents:
                  - api/explain/workbench/session.ipynb
                  - api/explain/workbench/journal.ipynb
                  - api/explain/workbench/learner.ipynb
                  - api/explain/workbench/questions.ipynb
                  - api/explain/workbench/stability.ipynb
                  - api/explain/workbench/export.ipynb
                  - api/explain/workbench/widget.ipynb
                  - api/explain/workbench/script.ipynb
                  - api/explain/workbench/label_view.ipynb
                  - api/explain/workbench/style.ipynb
                  - api/explain/report/style.ipynb
                  - api/explain/report/script.ipynb
          - section: Encoders
            contents:
              - api/encoders/base.ipynb
              - api/encoders/registry.ipynb
              - api/encoders/custom.ipynb
              - api/encoders/bow.ipynb
              - api/encoders/ngram.ipynb
              - api/encoders/enriched.ipynb
              - section: Pretrained
                contents:
                  - api/encoders/pretrained/sentence.ipynb
                  - api/encoders/pretrained/language.ipynb
                  - api/encoders/pretrained/hub.ipynb
                  - api/encoders/pretrained/recipe.ipynb
                  - api/encoders/pretrained/tokenizer.ipynb
                  - api/encoders/pretrained/transformer.ipynb
                  - api/encoders/pretrained/pooling.ipynb
                  - api/encoders/pretrained/weights.ipynb
                  - api/encoders/pretrained/onnx_graph.ipynb
                  - api/encoders/pretrained/onnx_file.ipynb
                  - api/encoders/pretrained/cache.ipynb
              - section: The thesis's networks
                contents:
                  - api/encoders/network.ipynb
                  - api/encoders/thesis_network.ipynb
                  - api/encoders/nbow.ipynb
                  - api/encoders/lstm.ipynb
                  - api/encoders/tcnn.ipynb
                  - api/encoders/dcnn.ipynb
              - section: Word vectors
                contents:
                  - api/encoders/word_vectors/base.ipynb
                  - api/encoders/word_vectors/lexicon.ipynb
                  - api/encoders/word_vectors/backend.ipynb
                  - api/encoders/word_vectors/files.ipynb
                  - api/encoders/word_vectors/phrases.ipynb
                  - api/encoders/word_vectors/word2vec.ipynb
                  - api/encoders/word_vectors/fasttext.ipynb
                  - api/encoders/word_vectors/cooccurrence.ipynb
                  - api/encoders/word_vectors/pmi.ipynb
                  - api/encoders/word_vectors/glove.ipynb
                  - api/encoders/word_vectors/doc2vec.ipynb
                  - api/encoders/word_vectors/segmenter.ipynb
                  - api/encoders/word_vectors/morpheme_network.ipynb
                  - api/encoders/word_vectors/morpho.ipynb
              - section: Language models
                contents:
                  - api/encoders/language_models/models.ipynb
                  - api/encoders/language_models/context_layers.ipynb
                  - api/encoders/language_models/softmax.ipynb
                  - api/encoders/language_models/trees.ipynb
                  - api/encoders/language_models/wordnet.ipynb
                  - api/encoders/language_models/tree_softmax.ipynb
                  - api/encoders/language_models/training.ipynb
              - section: Self-supervised
                contents:
                  - api/encoders/self_supervised/stc.ipynb
                  - api/encoders/self_supervised/kate.ipynb
                  - api/encoders/self_supervised/autoencoder.ipynb
                  - api/encoders/self_supervised/lstm_encoder.ipynb
                  - api/encoders/self_supervised/lstm_decoder.ipynb
              - section: Tagger
                contents:
                  - api/encoders/tagger/tagger.ipynb
                  - api/encoders/tagger/word_features.ipynb
                  - api/encoders/tagger/network.ipynb
                  - api/encoders/tagger/crf.ipynb
          - section: Training
            contents:
              - api/nn/backend.ipynb
              - api/nn/optimizer.ipynb
              - api/nn/trainer.ipynb
              - api/training/supervised.ipynb
              - api/training/objective.ipynb
              - api/training/matching.ipynb
              - api/training/alternation.ipynb
              - api/training/semisupervised.ipynb
              - api/training/term_features.ipynb
              - api/training/self_training.ipynb
              - api/training/pretraining.ipynb
              - api/training/teacher.ipynb
              - api/training/finetune.ipynb
              - api/training/contrastive.ipynb
              - api/training/transformer_layer.ipynb
              - api/training/top_layer.ipynb
          - section: Tables
            contents:
              - api/tables/table.ipynb
              - api/tables/cells.ipynb
              - api/tables/decoding.ipynb
              - api/tables/header.ipynb
              - api/tables/extra_headers.ipynb
              - api/tables/columns.ipynb
              - api/tables/labels.ipynb
              - api/tables/codebook.ipynb
              - api/tables/rounds.ipynb
              - api/tables/corrections.ipynb
              - api/tables/decisions.ipynb
              - api/tables/results.ipynb
              - api/tables/formulas.ipynb
              - api/tables/sheet.ipynb
              - api/tables/spool.ipynb
              - api/tables/destinations.ipynb
              - api/tables/overwriting.ipynb
              - section: Formats
                contents:
                  - api/tables/formats/formats.ipynb
                  - api/tables/formats/delimited.ipynb
                  - api/tables/formats/jsonl.ipynb
                  - api/tables/formats/excel.ipynb
                  - api/tables/formats/workbook.ipynb
                  - api/tables/formats/excel_writer.ipynb
                  - api/tables/formats/parquet.ipynb
                  - api/tables/formats/pandas_metadata.ipynb
          - section: Commands
            contents:
              - api/cli.ipynb
              - api/main.ipynb
              - api/commands/arguments.ipynb
              - api/commands/input_table.ipynb
              - api/commands/output_table.ipynb
              - api/commands/decisions.ipynb
              - api/commands/resuming.ipynb
              - api/commands/cluster.ipynb
              - api/commands/review.ipynb
              - api/commands/predict.ipynb
              - api/commands/counting.ipynb
              - api/commands/scheduler.ipynb
              - api/commands/evaluate.ipynb
              - api/commands/example.ipynb
              - api/commands/reproduce.ipynb
              - api/commands/benchmark.ipynb
              - api/commands/reference.ipynb
          - section: Evaluation
            contents:
              - api/evaluation/metrics.ipynb
              - api/evaluation/significance.ipynb
              - api/evaluation/plots.ipynb
              - api/evaluation/fonts.ipynb
              - api/evaluation/spans.ipynb
              - api/evaluation/overlap.ipynb
          - section: Experiments
            contents:
              - api/experiments/package.ipynb
              - api/experiments/comparison.ipynb
              - api/experiments/datasets.ipynb
              - api/experiments/downloads.ipynb
              - api/experiments/jobs.ipynb
              - api/experiments/field_datasets.ipynb
              - api/experiments/field_jobs.ipynb
              - api/experiments/multilabel_datasets.ipynb
              - api/experiments/tagged.ipynb
              - api/experiments/records.ipynb
              - api/experiments/cost.ipynb
              - api/experiments/fragments.ipynb
              - api/experiments/figures.ipynb
              - section: Thesis
                contents:
                  - api/experiments/thesis/protocol.ipynb
                  - api/experiments/thesis/networks.ipynb
                  - api/experiments/thesis/statistics.ipynb
                  - api/experiments/thesis/runs.ipynb
                  - api/experiments/thesis/steps.ipynb
                  - api/experiments/thesis/published.ipynb
                  - api/experiments/thesis/tables.ipynb
              - section: Survey
                contents:
                  - api/experiments/survey/encoders.ipynb
                  - api/experiments/survey/corpora.ipynb
                  - api/experiments/survey/vectors.ipynb
                  - api/experiments/survey/language.ipynb
                  - api/experiments/survey/morphology.ipynb
                  - api/experiments/survey/autoencoder.ipynb
                  - api/experiments/survey/enrichment.ipynb
                  - api/experiments/survey/tagging.ipynb
                  - api/experiments/survey/diagrams.ipynb
              - section: Benchmarks
                contents:
                  - api/experiments/benchmarks/scoreboard.ipynb
                  - api/experiments/benchmarks/peers.ipynb
                  - api/experiments/benchmarks/field.ipynb
                  - api/experiments/benchmarks/codebook.ipynb
                  - api/experiments/benchmarks/multilabel.ipynb
                  - api/experiments/benchmarks/robustness.ipynb
                  - api/experiments/benchmarks/cleaning.ipynb
                  - api/experiments/benchmarks/ablation.ipynb
                  - api/experiments/benchmarks/intents.ipynb
                  - api/experiments/benchmarks/labelling.ipynb
                  - api/experiments/benchmarks/fast_effort.ipynb
                  - api/experiments/benchmarks/speed.ipynb
                  - api/experiments/benchmarks/scale.ipynb
                  - api/experiments/benchmarks/workflow.ipynb
                  - api/experiments/benchmarks/timing.ipynb
                  - api/experiments/benchmarks/formats.ipynb
                  - api/experiments/benchmarks/training_speed.ipynb
                  - api/experiments/benchmarks/kernels.ipynb
                  - api/experiments/benchmarks/plain_networks.ipynb
          - section: Utilities
            contents:
              - api/utils/arrays.ipynb
              - api/utils/optimise.ipynb
              - api/utils/threads.ipynb
              - api/utils/progress.ipynb
              - api/utils/display.ipynb
              - api/utils/files.ipynb
              - api/utils/archive.ipynb
