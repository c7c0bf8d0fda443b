format: jb-book
root: book/welcome
parts:
  - caption: Start here
    chapters:
      - file: book/setup
      - file: book/data
  - caption: Core labs
    chapters:
      - file: labs/01-impurity
      - file: book/impurity
        title: "Reading: Impurity"
      - file: labs/02-splits
      - file: book/out-of-bag
        title: "Reading: Out of bag"
      - file: labs/03-out-of-bag
      - file: labs/04-penguin-forest
      - file: labs/05-bushfire-forest
      - file: labs/06-boosting
  - caption: Going further
    chapters:
      - file: labs/07-grow-and-prune
      - file: labs/08-build-ensembles
      - file: labs/09-rare-causes
      - file: labs/10-trust
  - caption: Your own data
    chapters:
      - file: labs/11-categories
      - file: labs/12-tuning
      - file: labs/13-intervals
      - file: labs/14-your-table
  - caption: Reference
    chapters:
      - file: book/review
      - file: book/glossary
      - file: book/r-to-python
