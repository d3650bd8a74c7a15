# For fitting the neural models. On Linux, pip's torch is a CUDA build.
channels: [conda-forge]
dependencies:
  - python=3.15
  - pip
  - pip:
      - filelock>=4.7
      - numba>=0.68,<0.69
      - numpy>=2.5
      - optuna>=5.1
      - pandas>=3.1
      - platformdirs>=4.16
      - psutil>=7.2
      - pyarrow>=27.0
      - pydantic>=2.14
      - pyyaml>=6.0
      - scipy>=1.18
      - threadpoolctl>=3.8
      - torch>=2.16
