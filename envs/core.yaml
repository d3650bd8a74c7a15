# Jobs import blendrec and Snakemake from the Python that started the run.
channels: [conda-forge]
dependencies:
  - python=3.12
  - immutables>=0.21
  - jinja2>=3.1
  - lightgbm>=4.5
  - matplotlib-base>=3.9
  - numba>=0.61,<0.69
  - numpy>=2.0
  - pandas>=2.2
  - psutil>=6
  - pyarrow>=18
  - pydantic>=2.9
  - pyyaml>=6
  - scikit-learn>=1.5
  - scipy>=1.14
  - pip
  - pip:
      - chardet>=7.8
      - clevercsv>=0.8.5
      - myfm>=0.4
      - platformdirs>=4.16
      - python-calamine>=0.12
      - threadpoolctl>=3.8
      - xgboost-cpu>=3; sys_platform != 'darwin'
      - xgboost>=3; sys_platform == 'darwin'
