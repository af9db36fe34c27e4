# Builds this checkout. CJSON_SOURCE is a folder with the source of cJSON 1.7, such as the one that
# `scripts/setup wheel` unpacks. Reading the version from its header needs --experimental.
#     CJSON_SOURCE=~/.cache/diagtrace/cjson rattler-build build --experimental \
#         --recipe scripts/packaging/conda --output-dir build/conda

context:
  version: ${{ (load_from_file("../../../preload/common/base/version.h") | split('"'))[1] }}

package:
  name: diagtrace
  version: ${{ version }}

source:
  - path: ../../..
  - path: ${{ env.get("CJSON_SOURCE") }}
    target_directory: bundled/cjson

build:
  number: 0
  python:
    version_independent: true
  script:
    - $CC $CFLAGS -DENABLE_LOCALES -c bundled/cjson/cJSON.c -o bundled/cJSON.o
    - $AR rcs bundled/libcjson.a bundled/cJSON.o
    - export CPPFLAGS="$CPPFLAGS -Ibundled" LDFLAGS="$LDFLAGS -Lbundled"
    - $PYTHON -m pip install --verbose --no-deps --no-build-isolation .
    - mv $PREFIX/bin/libdiagtrace.so $PREFIX/lib

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ stdlib("c") }}
    - make
  host:
    - elfutils
    - hatchling >=1.27
    - libffi
    - libstdcxx
    - pip
    - python
    - zlib
  run:
    - libstdcxx
    - python >=3.8
  ignore_run_exports:
    from_package:
      - python

tests:
  - python:
      imports: diagtrace
  - script:
      - diag-analyze run -- python -c 'import numpy; numpy.linalg.inv(numpy.eye(300))' | grep dgesv
      - diag-bench dgesv --n 100 --verify
    requirements:
      run:
        - numpy

about:
  summary: Shows what a program asks of its BLAS, solver and GPU libraries, with no recompiling
  license: MIT
  license_file:
    - LICENSE
    - bundled/cjson/LICENSE
