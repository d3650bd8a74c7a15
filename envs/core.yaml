# Jobs import blendrec and Snakemake from the Python that started the run.
channels: [conda-forge]
dependencies:
  - python=3.15
  - pip
  - pip:
      - chardet>=7.9
      - clevercsv>=0.8.5
      - immutables>=0.21
      - jinja2>=3.1
      - lightgbm>=4.7
      - matplotlib>=3.11
      - myfm>=0.5
      - numba>=0.68,<0.69
      - numpy>=2.5
      - optuna>=5.1
      - pandas>=3.1
      - platformdirs>=4.16
      - psutil>=7.2
      - pyarrow>=27.0
      - pydantic>=2.14
      - python-calamine>=0.12
      - pyyaml>=6.0
      - scikit-learn>=1.10
      - scipy>=1.18
      - threadpoolctl>=3.8
      - xgboost-cpu>=3.4; sys_platform != 'darwin'
      - xgboost>=3.4; sys_platform == 'darwin'
