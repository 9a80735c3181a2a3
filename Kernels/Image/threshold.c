/* Otsu's method is applied again to the upper class for as long as that holds two materials. A
 * material has a peak in the histogram and is flat in space, which the blurred edge between two is
 * not. */
#include "Image/threshold.h"
#include "Core/extents.h"
#include "Image/histogram.h"
#include "Parallel/Ranks/team.h"

#include <float.h>

enum {
  MOST_CLASSES = 6,
  FEWEST_BINS = 128,
  FEWEST_A_SIDE = 14,
  LARGEST_SPARSE_LABEL = 32,
  LARGEST_FIRST_LABEL = 8
};

static int quantile(bin_range of, double count) {
  int bin = of.first;
  while (bin + 1 < of.end && (count -= of.bins->count[bin]) > 0)
    bin++;
  return bin;
}

/* Whether the samples differ by noise, and not as those of a smooth field do. */
static bool is_rough(bin_range of) {
  const double count = moments_of(of).count;
  const int centre = quantile(of, count / 2);
  const moments low = moments_of((bin_range){of.bins, quantile(of, 0.1 * count), centre}),
                high = moments_of((bin_range){of.bins, centre, quantile(of, 0.9 * count) + 1});
  return low.count > 0 && high.rise - low.rise > 0.1 * (high.mean - low.mean);
}

/* A small object in noise makes no valley, but a tail that is too heavy for noise, and whose
 * samples lie beside one another. Returns the first bin of the upper class, or 0. */
static int edge_of_faint_object(bin_range of) {
  const double count = moments_of(of).count;
  const int centre = quantile(of, count / 2);
  const double sigma = (quantile(of, 0.84 * count) - quantile(of, 0.16 * count) + 1) / 2.0;
  if (!is_rough(of))
    return 0;
  const int reach = (int)ceil(4 * sigma);
  const moments above = moments_of((bin_range){of.bins, centre + reach, of.end}),
                below = moments_of((bin_range){of.bins, of.first, centre - reach + 1}),
                *tail = above.count >= below.count ? &above : &below;
  const double height = tail->mean - centre;
  if (tail->count < 32 + 1e-4 * count || tail->probed < 8 || tail->rise / height > 0.7)
    return 0;
  /* Halfway, or as far out as it takes for the object to outnumber the noise by ten to one. */
  int away = (int)(fabs(height) / 2);
  for (; away < reach; away++) {
    const bin_range beyond = height > 0 ? (bin_range){of.bins, centre + away, of.end}
                                        : (bin_range){of.bins, of.first, centre - away};
    if (moments_of(beyond).count > 5 * count * erfc(away / sigma / sqrt(2)))
      break;
  }
  return centre + (height > 0 ? away : -away);
}

static bool is_flat(const moments *window, const division *d) {
  return window->slope < 0.25 * d->distance;
}

static double commonest_share(bin_range of) {
  double most = 0;
  for (int bin = of.first; bin < of.end; bin++)
    most = greater(most, of.bins->count[bin]);
  return most / moments_of(of).count;
}

/* A smooth field can have a skewed or a gappy histogram too. But it takes a third of the grid to
 * pass from one class to the other, and has no noise. On a small grid only plateaus tell. */
static bool parts_regions(const division *d, double side) {
  const bool dark = d->low_peak.count > d->high_peak.count;
  const double spread = sqrt(d->below.variance) + sqrt(d->above.variance);
  const bool apart = has_valley(d) && d->distance > 4 * spread,
             plateaus = (apart && d->distance > 8 * spread &&
                         greater(d->below.slope, d->above.slope) < 0.1 * d->distance) ||
                        (commonest_share(d->lower) > 0.5 && commonest_share(d->upper) > 0.25 &&
                         side >= 10),
             narrow_edges = d->at.slope * side > 6 * d->distance,
             noisy = d->at.count > 0 && is_rough(dark ? d->lower : d->upper);
  return is_distinct(d) && is_flat(dark ? &d->low_peak : &d->high_peak, d) &&
         ((plateaus && (d->below.count + d->above.count >= 100 || spread == 0)) ||
          (side >= FEWEST_A_SIDE && (apart || narrow_edges || noisy)));
}

/* Whether the lower class is a material between the background and a denser one. */
static bool has_middle_class(const division *d, double distance_below) {
  return d->at.count < 0.25 * d->low_peak.count && is_flat(&d->low_peak, d) &&
         d->above.count > 1e-3 * d->below.count &&
         (d->distance * d->lower.bins->width > 0.5 * distance_below ||
          (has_valley(d) && is_flat(&d->high_peak, d)));
}

typedef struct classes {
  int count;        /* 1 where the threshold parts nothing distinct */
  double threshold; /* below the densest */
  double distance;  /* between the means of the last two */
  bool of_regions;
} classes;

typedef struct search {
  context *ctx;
  const arete_image *image;
  double side; /* the samples along the grid's middle side */
} search;

static search search_in(context *ctx, const arete_image *image) {
  const arete_grid whole = subdomain_of_image(image).whole;
  const double x = (double)whole.size[0], y = (double)whole.size[1], z = (double)whole.size[2];
  return (search){ctx, image, greater(lesser(x, y), lesser(greater(x, y), z))};
}

static classes find_classes(const search *self, bin_range of, double distance_below, int depth);

/* A stray sample or a fill value can squeeze all the rest into a few bins. */
static classes find_classes_in(const search *self, bin_range of, const moments *m,
                               double distance_below, int depth) {
  const histogram *h = of.bins;
  if (depth >= MOST_CLASSES || !(m->least < m->most))
    return (classes){.count = 1};
  if (m->most - m->least >= FEWEST_BINS * h->width || (h->whole_numbers && h->width <= 1))
    return find_classes(self, of, distance_below, depth);
  histogram *finer = make_histogram(self->ctx, self->image, m->least, m->most);
  const classes found =
      finer ? find_classes(self, (bin_range){finer, 0, BINS}, distance_below, depth) : (classes){0};
  release(self->ctx, finer);
  return found;
}

/* Hot voxels, or the metal in a CT, are no class of their own. */
static bool is_outlier(const division *d, const classes *rest, double distance_below) {
  const double count = d->above.count, others = d->below.count;
  return rest->count >= 2 && rest->of_regions &&
         d->distance * d->lower.bins->width > 2 * rest->distance &&
         (count <= 8 || (rest->count + (distance_below > 0) >= 3 && count < 0.02 * others) ||
          (count < 1e-3 * others &&
           d->above.least - d->below.most > d->below.most - d->below.least));
}

/* Noise in coarse steps, and the slight blur of an edge along the axes, leave gaps among the values
 * of one material. But the noisy samples differ from their neighbours by all of that gap, and the
 * blurred ones lie on a ramp or border the background, which has its share of the blur. */
static bool is_one_material_above(const division *d) {
  if (d->above.occupied < 2)
    return false;
  const division within = divide(d->upper);
  const double contrast = (within.above.rise - within.below.rise) / within.distance;
  const bool is_rim = contrast < -0.5 && within.below.rise > 0.08 * d->distance;
  return within.distance < 0.5 * d->distance &&
         (fabs(contrast - 1) < 0.35 ||
          (d->below.least < d->below.most && (is_rim || !is_flat(&within.low_peak, &within))));
}

static double threshold_of(const division *d) {
  return greater(d->below.most / 2 + d->above.least / 2, nextafter(d->below.most, INFINITY));
}

/* `distance_below` is that to the class below this part, or 0 if it begins with the background. */
static classes find_classes(const search *self, bin_range of, double distance_below, int depth) {
  const division d = divide(of);
  if (d.above.count < 0.02 * d.below.count) {
    const classes rest = find_classes_in(self, d.lower, &d.below, distance_below, depth + 1);
    if (is_outlier(&d, &rest, distance_below))
      return rest;
  }
  const classes own = {
      .count = 1 + (distance_below > 0 ? has_middle_class(&d, distance_below) : is_distinct(&d)),
      .threshold = threshold_of(&d),
      .distance = d.distance * of.bins->width,
      .of_regions = parts_regions(&d, self->side)};
  if (own.count == 1 || is_one_material_above(&d))
    return own;
  /* A fill value lies far off, and says nothing of the distance between materials. */
  const bool fill = d.above.least - d.below.most >
                    (d.below.least == d.below.most ? 1 : 2) * (d.above.most - d.above.least);
  classes denser = find_classes_in(self, d.upper, &d.above, fill ? 0 : own.distance, depth + 1);
  if (denser.count < 2 || (fill && !denser.of_regions))
    return own;
  denser.count++;
  denser.of_regions = own.of_regions || fill || (denser.of_regions && d.at.count == 0);
  return denser;
}

static bool is_piecewise_constant(const histogram *h, const moments *all) {
  return h->sloping <= 0.25 * all->probed;
}

/* Larger numbers must be a numbering without many gaps, or begin as no grey values do. Some
 * programs give the background -1. */
static bool are_labels(const histogram *h, const moments *all) {
  if (!h->whole_numbers || all->least < -1 || all->most < 1)
    return false;
  bool begins_low = false;
  for (int bin = 0; bin < BINS; bin++)
    begins_low |= h->most[bin] >= 1 && h->most[bin] <= LARGEST_FIRST_LABEL;
  return all->most <= 4 || (is_piecewise_constant(h, all) &&
                            (all->most <= LARGEST_SPARSE_LABEL ||
                             (h->sloping <= 0.02 * (all->probed - h->probed[0]) &&
                              (2 * all->occupied > all->most || (begins_low && all->least <= 0)))));
}

/* Whether those pairs differ by that share of what any two samples do, along every axis. */
static bool are_unlike(const histogram *h, const moments *all, bool far, double share) {
  bool unlike = all->count >= 64;
  for (int axis = 0; axis < 3; axis++) {
    const double pairs = h->pairs[far][axis];
    unlike &=
        h->squares[far][axis] >= share * (1 - 4 / sqrt(1 + pairs)) * 2 * all->variance * pairs;
  }
  return unlike;
}

/* Neighbours are unrelated, and no two classes explain the variance. */
static bool is_white_noise(const histogram *h, const moments *all) {
  const division d = divide((bin_range){h, 0, BINS});
  return are_unlike(h, all, false, 0.95) &&
         !(has_valley(&d) && d.distance > 4 * sqrt(d.below.variance)) &&
         d.below.count * d.above.count * d.distance * d.distance <
             0.8 * all->count * all->count * all->variance;
}

/* The noise of a reconstruction has a grain of a sample or two. */
static bool is_grain(const histogram *h, const moments *all) {
  return all->count >= 1000 && are_unlike(h, all, false, 0.2) && are_unlike(h, all, true, 0.95);
}

/* A stack whose background has been cut away holds zeros, then no faint values, and then thin
 * branches of any brightness. A blur would leave faint values. The dim samples lie a step or two
 * from the zeros, as the marrow in a masked bone does not. */
static bool is_cut_out(const histogram *h, const moments *all) {
  const int zero = quantile((bin_range){h, 0, BINS}, 1);
  if (all->least != 0 || h->most[zero] != 0 || h->count[zero] < 0.9 * all->count)
    return false;
  const division d = divide((bin_range){h, zero + 1, BINS});
  const int reach = (int)((d.below.mean - zero) / 6);
  const double faint = moments_of((bin_range){h, zero + 1, zero + 1 + reach}).count;
  return reach > 0 && commonest_share(d.lower) < 0.1 && faint < 0.01 * d.below.count &&
         d.below.slope > 0.4 * (d.below.mean - zero);
}

/* Where some samples are hidden or NaN, those are the background. */
static bool is_blank(const search *self, const moments *all) {
  const arete_grid whole = subdomain_of_image(self->image).whole;
  return all->least == 0 && all->count == (double)sample_count(&whole);
}

static arete_threshold choose_from(const search *self, const histogram *h) {
  const bin_range whole = {h, 0, BINS};
  const moments all = moments_of(whole);
  if (!(all.least < all.most))
    return (arete_threshold){all.count > 0 ? all.least : 0, .is_blank = is_blank(self, &all)};
  if (are_labels(h, &all))
    return (arete_threshold){0.5, .has_classes = is_piecewise_constant(h, &all)};
  if (is_cut_out(h, &all)) {
    const division cut = divide_at(whole, quantile(whole, 1) + 1);
    return (arete_threshold){threshold_of(&cut), .has_classes = true};
  }
  const classes found = is_white_noise(h, &all) ? (classes){.count = 1, .threshold = all.least}
                                                : find_classes(self, whole, 0, 0);
  const int edge = found.count == 1 ? edge_of_faint_object(whole) : 0;
  if (edge > 0) {
    const division faint = divide_at(whole, edge);
    return (arete_threshold){threshold_of(&faint), .has_classes = true};
  }
  if (found.count == 1 && is_grain(h, &all))
    return (arete_threshold){.value = all.least};
  /* In a small crop the classes overlap, but only a detector gives noisy whole numbers. */
  const bool counted = h->whole_numbers && all.occupied > FEW_VALUES && is_rough(whole);
  return (arete_threshold){found.threshold,
                           .has_classes = counted || (found.count > 1 && found.of_regions)};
}

static division divide_at_widest_gap(const histogram *h) {
  int best = 1;
  for (int bin = 1, last = 0, widest = 0; bin < BINS; bin++) {
    if (h->count[bin] > 0 && bin - last > widest)
      widest = (best = bin) - last;
    last = h->count[bin] > 0 ? bin : last;
  }
  return divide_at((bin_range){h, 0, BINS}, best);
}

/* Far above all else lie hot voxels, which stand alone, and a fill value, which has no noise. They
 * are left out if what remains is a scan. Returns how many bins its values occupy. */
static int choose_among(const search *self, double lowest, double highest, int depth,
                        arete_threshold *result) {
  histogram *h = make_histogram(self->ctx, self->image, lowest, highest);
  if (!h)
    return 0;
  const division d = divide_at_widest_gap(h);
  const double range = d.below.most - d.below.least, gap = d.above.least - d.below.most;
  const bool far = depth < MOST_CLASSES && d.above.count > 0 && range > 0 && gap > range,
             alone = d.above.probed == 0 || d.above.rise > 0.8 * d.distance,
             hot = far && alone && d.above.count < 0.02 * d.below.count,
             fill = far && d.above.least == d.above.most && gap > 2 * range;
  int values = hot || fill ? choose_among(self, lowest, d.below.most, depth + 1, result) : 0;
  if (!(hot && (result->has_classes || (d.above.count <= 8 && d.below.count >= 1000))) &&
      !(fill && result->has_classes && values > FEW_VALUES)) {
    *result = choose_from(self, h);
    values = d.below.occupied + d.above.occupied;
  } else if (!hot) {
    result->fill = d.above.least;
  }
  release(self->ctx, h);
  return values;
}

bool choose_threshold(context *ctx, const arete_image *image, double lowest, double highest,
                      arete_threshold *result) {
  const search self = search_in(ctx, image);
  choose_among(&self, greater(lowest, -DBL_MAX), lesser(highest, DBL_MAX), 0, result);
  return !failed(ctx);
}

/* A lighter material has a peak and flat regions, which the blurred edge of the denser lacks, and
 * it stands clear of the background's noise. Below air there may be the label -1, or a fill value,
 * which unlike air has no noise and no blur. */
static bool is_material_on_background(const search *self, const division *d) {
  const int least = quantile(d->lower, 1), clear = least + 1 + (int)(d->distance / 8);
  const bool of_labels = d->below.least == -1 && d->above.most == 0,
             fill = d->lower.bins->count[least] > 0.9 * d->below.count &&
                    moments_of((bin_range){d->lower.bins, least, (int)min64(clear, d->lower.end)})
                            .most == d->below.least &&
                    d->above.least < d->above.most;
  return !of_labels && !fill && has_valley(d) && parts_regions(d, self->side) &&
         is_flat(&d->low_peak, d) && is_flat(&d->high_peak, d) &&
         d->distance > 4 * sqrt(d->below.variance);
}

/* The rims of a far denser material lie above the upper peak, and would pass for its spread. */
static division without_tail(const division *d) {
  const double end = d->high_peak.mean + (d->high_peak.mean - d->low_peak.mean) / 2;
  return divide((bin_range){d->lower.bins, d->lower.first, (int)lesser(end + 1, d->upper.end)});
}

/* The highest such division, or else NaN. Its classes lie a fiftieth of the way to `top` apart. */
static double find_lighter_material(const search *self, bin_range of, double top, int depth) {
  const moments all = moments_of(of);
  const double apart = 0.02 * (top - all.least);
  if (depth >= MOST_CLASSES || all.count == 0 || !(all.most - all.least > apart))
    return NAN;
  const division d = divide(of);
  const double higher = find_lighter_material(self, d.upper, top, depth + 1);
  if (!isnan(higher))
    return higher;
  for (int tries = 0; tries < 2; tries++) {
    const division own = tries ? without_tail(&d) : d;
    if (own.distance * of.bins->width > apart && is_material_on_background(self, &own))
      return threshold_of(&own);
  }
  return find_lighter_material(self, d.lower, top, depth + 1);
}

bool include_lighter_material(context *ctx, const arete_image *image, double *threshold) {
  histogram *h = make_histogram(ctx, image, -DBL_MAX, nextafter(*threshold, -INFINITY));
  if (!h)
    return false;
  const search self = search_in(ctx, image);
  const double found = find_lighter_material(&self, (bin_range){h, 0, BINS}, *threshold, 0);
  release(ctx, h);
  *threshold = isnan(found) ? *threshold : found;
  return !isnan(found);
}

/* The noise is taken from below the median, which the rims of the denser material disturb least. */
bool include_lightest_material(context *ctx, const arete_image *image, double *threshold) {
  histogram *h = *threshold > 0 ? make_histogram(ctx, image, DBL_MIN, 4 * *threshold) : NULL;
  if (!h)
    return false;
  bin_range lower = {h, 0, 0};
  while (lower.end < BINS && !(h->count[lower.end] > 0 && h->most[lower.end] >= *threshold))
    lower.end++;
  const moments all = moments_of(lower);
  const int first = quantile(lower, 0.16 * all.count), middle = quantile(lower, 0.5 * all.count);
  const double level = h->origin + middle * h->width, noise = (middle - first) * h->width,
               slope = moments_of((bin_range){h, first, middle + 1}).slope * h->width;
  release(ctx, h);
  if (all.count == 0 || level < 0.02 * *threshold || 4 * greater(noise, slope) > level)
    return false;
  *threshold = greater(lesser(level / 2, level - 6 * noise), all.least / 2);
  return true;
}

bool choose_threshold_of_moduli(context *ctx, const arete_image *image, arete_threshold *result) {
  histogram *h = make_histogram(ctx, image, DBL_MIN, DBL_MAX);
  if (!h)
    return false;
  const moments positive = moments_of((bin_range){h, 0, BINS});
  release(ctx, h);
  *result = (arete_threshold){positive.least, .has_classes = true};
  return (positive.occupied > 0 && positive.occupied <= FEW_VALUES) ||
         choose_threshold(ctx, image, -INFINITY, INFINITY, result);
}
