# conda env create -f environment.yml && conda activate hlstudy && python run_all.py
name: hlstudy
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.15
  - ipywidgets>=8.1.5
  - jupyterlab>=4.3
  - matplotlib-base>=3.10
  - pandas>=3.0
  - papermill>=2.6
  - scipy>=1.15
  - seaborn-base>=0.13.2
  - pip
  - pip:
      - krippendorff>=0.8.1
      - -e .  # hlstudy, and the rest of what pyproject.toml lists
