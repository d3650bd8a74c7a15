# For fitting the neural models. Conda takes a CUDA build where it finds a driver; on a login node
# without one, set CONDA_OVERRIDE_CUDA to the version that the compute nodes support.
channels: [conda-forge]
dependencies:
  - python=3.12
  - filelock>=3.16
  - numba>=0.61,<0.69
  - numpy>=2.0
  - pandas>=2.2
  - psutil>=6
  - pyarrow>=18
  - pydantic>=2.9
  - pytorch>=2.11
  - pyyaml>=6
  - scipy>=1.14
  - pip
  - pip:
      - platformdirs>=4.16
      - threadpoolctl>=3.8
