package:
  name: truekeel
  version: ${{ env.get("TRUEKEEL_VERSION") }}

source:
  path: ..

build:
  script:
    - cmake -S . -B package-build -G Ninja -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_PREFIX_PATH="$PREFIX"
      -DPython_EXECUTABLE="$PYTHON" -DTRUEKEEL_PYTHON=ON -DTRUEKEEL_PRECOMPILE=ON -DCYCLONE_IDLC=OFF
    - cmake --build package-build -j "$CPU_COUNT"
    - cmake --install package-build

requirements:
  build: [cxx-compiler 2.*, c-compiler 2.*, cmake 4.*, ninja, pkg-config]
  host:
    - python 3.12.*
    - nanobind 2.12.*
    - numpy 2.*
    - plotly 7.1.*
    - eigen 5.0.*
    - libmujoco 3.12.*
    - libhwy 1.4.*
    - cli11 2.*
    - fmt 12.*
    - tomlplusplus 3.*
    - nlohmann_json 3.12.*
    - fast_float 8.*
    - tinyxml2 11.*
    - zstd 1.5.*
    - lz4-c 1.10.*
    - bzip2 1.0.*
    - libdeflate 1.*
    - libsqlite 3.*
  run: [python, numpy, libstdcxx >=15, libgcc >=15]
  ignore_run_exports:
    from_package: [tomlplusplus, numpy]

about:
  license: MIT
  license_file: LICENSE
  summary: Keeps field robots on course and upright
