format: jb-book
root: book/index
parts:
  - caption: Diagnose
    numbered: 2
    chapters:
      - file: book/evaluating
      - file: book/diagnosing
      - file: book/regularization
      - file: book/penalties
      - file: book/learning-curves
  - caption: Fix
    numbered: 2
    chapters:
      - file: book/remedies
      - file: book/ensembles
  - caption: Neural networks
    numbered: 2
    chapters:
      - file: book/network-size
      - file: book/dropout
      - file: book/early-stopping
      - file: book/augmentation
  - caption: Deep dive
    numbered: 2
    chapters:
      - file: book/decomposition
      - file: book/double-descent
  - caption: Practice
    numbered: 2
    chapters:
      - file: book/pitfalls
      - file: book/your-own-data
      - file: book/cases
  - caption: Reference
    numbered: 1
    style: alphaupper
    chapters:
      - file: book/cheat-sheet
      - file: book/primer
      - file: book/notation
      - file: book/lambda
      - file: book/questions
  - chapters:
      - file: book/bibliography
      - file: book/api
