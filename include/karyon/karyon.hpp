#pragma once

#include <karyon/cholesky.hpp>
#include <karyon/conv2d.hpp>
#include <karyon/histogram.hpp>
#include <karyon/polynomial.hpp>
#include <karyon/version.hpp>
#include <karyon/volterra.hpp>
