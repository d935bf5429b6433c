# Left out: checks that object to Git's own idioms (strcmp() as a truth value,
# sizeof on a pointer in ALLOC_GROW, memcpy() without Annex K), and two that
# cannot follow strbuf_slopbuf and va_copy().
Checks: >
  -*,
  bugprone-*,
  clang-analyzer-*,
  misc-redundant-expression,
  readability-misleading-indentation,
  -bugprone-easily-swappable-parameters,
  -bugprone-implicit-widening-of-multiplication-result,
  -bugprone-narrowing-conversions,
  -bugprone-sizeof-expression,
  -bugprone-suspicious-string-compare,
  -clang-analyzer-security.insecureAPI.*,
  -clang-analyzer-valist.Uninitialized
WarningsAsErrors: '*'
