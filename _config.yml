title: Forestlab
author: The Forestlab authors
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [_build, node_modules, src, tests, ".*", "**/.*"]

# The repository that every launch link opens. See docs/instructing.md.
repository:
  url: ""
  branch: main

launch_buttons:
  binderhub_url: https://mybinder.org
  jupyterhub_url: ""
  colab_url: "" # https://colab.research.google.com

html:
  baseurl: "" # where the site is published, for links from the notebooks

execute:
  execute_notebooks: cache # run a page again when its code, or a file that it used, changes
  timeout: 300 # seconds for each cell

parse:
  myst_enable_extensions:
    - amsmath
    - colon_fence
    - deflist
    - dollarmath
    - html_image
    - linkify
    - smartquotes
    - substitution
    - tasklist

latex:
  use_jupyterbook_latex: false

sphinx:
  config:
    # open, withheld, or a table from lab to open, withheld or a release time.
    forestlab_solutions: open

    extensions:
      - myst_nb
      - jupyter_book
      - sphinx_external_toc
      - forestlab.publish.extension
    language: en
    nitpicky: true
    myst_heading_anchors: 3
    html_theme: furo
    html_theme_options: {}
    html_use_index: false
    pygments_style: a11y-high-contrast-light
    pygments_dark_style: a11y-high-contrast-dark
