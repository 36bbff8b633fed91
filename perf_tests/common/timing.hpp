#pragma once

#include <functional>
#include <vector>

namespace karyon::check {

/// The median time, in seconds, of fenced calls of `call`, over about `budget` seconds.
double median_seconds(const std::function<void()>& call, double budget);

/// The time of one fenced call.
double seconds_of(const std::function<void()>& call);

double median(std::vector<double> values);

}  // namespace karyon::check
