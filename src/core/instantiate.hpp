// Explicit instantiation for a list of types. A list is a macro that calls EACH(name, type) for
// each.
#pragma once

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types
#define KARYON_ONE_FUNCTION(name, type) template decltype(name<type>) name<type>;
#define KARYON_ONE_STRUCT(name, type) template struct name<type>;
// NOLINTEND(bugprone-macro-parentheses)

#define KARYON_INSTANTIATE(LIST, function) LIST(KARYON_ONE_FUNCTION, function)
#define KARYON_INSTANTIATE_STRUCT(LIST, name) LIST(KARYON_ONE_STRUCT, name)

#define KARYON_REALS(EACH, name) EACH(name, float) EACH(name, double)
#define KARYON_REALS_AND_COMPLEX(EACH, name) \
  KARYON_REALS(EACH, name) EACH(name, Complex<float>) EACH(name, Complex<double>)
#define KARYON_WORDS(EACH, name) EACH(name, std::uint32_t) EACH(name, std::uint64_t)
