# cmake -D FILES=... -D NAME=... -D OUT=... -P digest.cmake writes a C++ source in which the function
# NAME returns a digest of the files.
set(digests "")
foreach(file IN LISTS FILES)
  file(SHA256 ${file} digest)
  string(APPEND digests ${digest})
endforeach()
string(SHA256 digest "${digests}")
file(WRITE ${OUT} "namespace truekeel {\nconst char* ${NAME}() { return \"${digest}\"; }\n}\n")
