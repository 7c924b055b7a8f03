#include "network/list_quantity.h"

#include "base/maths.h"
#include "network/list_numeral.h"

#include <math.h>
#include <string.h>
#include <strings.h>

typedef struct {
  const char *key;
  size_t setting;
  Dimension dimension;
  const char *sure, *likely, *guess; // plain headers, between spaces
} Description;

#define KEYED(member) #member, offsetof(ColumnSettings, member)

#define SITE_HEADERS "siteid existingsiteid sitecode", "site sitename", "enodebid enbid gnbid enodeb"

static const Description descriptions[QUANTITIES] = {
    [COLUMN_X] = {KEYED(x_m), LENGTH, "x",
                  "easting east xcoord xcoordinate xpos posx xposition utmx utmeasting", ""},
    [COLUMN_Y] = {KEYED(y_m), LENGTH, "y",
                  "northing north ycoord ycoordinate ypos posy yposition utmy utmnorthing", ""},
    [COLUMN_LATITUDE] = {KEYED(latitude), ANGLE,
                         "latitude lat latitud latitudine breite breitengrad antennalatitude celllatitude "
                         "sectorlatitude celllat",
                         "sitelatitude sitelat gpslatitude gpslat lattitude latitude°n lat°n latituden", ""},
    [COLUMN_LONGITUDE] =
        {KEYED(longitude), ANGLE,
         "longitude lon long lng longitud longitudine länge längengrad antennalongitude "
         "celllongitude sectorlongitude celllon",
         "sitelongitude sitelon sitelong gpslongitude gpslon longtitude longitude°e lon°e longitudee", ""},
    [COLUMN_HEIGHT] =
        {KEYED(height_m), LENGTH,
         "antennaheight antennaht antheight antht antennahgt heightofantenna antennenhöhe ueheight",
         "height ht hgt agl radcenter radcentre radiationcenter centerline hauteur altura höhe",
         "towerheight towerht mastheight siteheight structureheight z h"},
    [COLUMN_NAME] = {KEYED(name), TEXT, "sectorname cellname", "name transmitter txname eutrancell label",
                     ""},
    [COLUMN_AZIMUTH] = {KEYED(azimuth_deg), ANGLE,
                        "azimuth azimut azimute azi az azm antennaazimuth antazimuth sectorazimuth",
                        "bearing direction orientation heading boresight dir", ""},
    [COLUMN_POWER] = {KEYED(power_dbm), POWER, "txpower transmitpower txpwr totalpower power pwr",
                      "maxpower maxtxpower outputpower papower cellpower ptx puissance potencia leistung",
                      ""},
    [COLUMN_FEEDER_LOSS] = {KEYED(feeder_loss_db), LOSS, "feederloss cableloss feederlosses",
                            "lineloss txloss txlosses", "loss losses"},
    [COLUMN_ELECTRICAL_TILT] = {KEYED(electrical_tilt_deg), ANGLE,
                                "electricaltilt electricaldowntilt electrictilt electilt electtilt "
                                "elecdowntilt eltilt etilt edowntilt tilte tiltelectrical edt",
                                "ret rettilt et", "tilt downtilt antennatilt"},
    [COLUMN_MECHANICAL_TILT] =
        {KEYED(mechanical_tilt_deg), ANGLE,
         "mechanicaltilt mechanicaldowntilt mechtilt mechdowntilt mtilt mdowntilt tiltm tiltmechanical mdt",
         "mt", ""},
    [COLUMN_ANTENNA] = {KEYED(antenna), TEXT, "antennafile patternfile antennapattern msifile msi",
                        "antenna pattern", "antennamodel antennatype antennaname"},
    [COLUMN_FREQUENCY] = {KEYED(frequency_mhz), FREQUENCY,
                          "dlfrequency dlfreq frequencydl freqdl downlinkfrequency txfrequency txfreq",
                          "frequency freq carrierfrequency carrierfreq centerfrequency centrefrequency "
                          "centerfreq frequenz fréquence frecuencia",
                          ""},
    [COLUMN_EARFCN] = {KEYED(earfcn), CHANNEL, "earfcndl dlearfcn downlinkearfcn earfcndownlink", "earfcn",
                       ""},
    [COLUMN_LATITUDE_LONGITUDE] = {KEYED(position_lat_lon), CHANNEL, "", "", ""},
    [COLUMN_LONGITUDE_LATITUDE] = {KEYED(position_lon_lat), CHANNEL, "", "", ""},
    [COLUMN_NRARFCN] = {KEYED(nrarfcn), CHANNEL, "", "", ""},
    [COLUMN_EIRP] = {KEYED(eirp_dbm), POWER, "", "", ""},
    [COLUMN_ELEVATION] = {KEYED(elevation_deg), ANGLE, "", "", ""},
    [COLUMN_PATTERN_NAME] = {KEYED(pattern_name), TEXT, "", "", ""},
    [COLUMN_STATUS] = {KEYED(status), TEXT, "cellstatus sectorstatus active isactive enabled onair inservice",
                       "status operationalstatus operationalstate adminstate administrativestate statut",
                       "sitestatus"},
    [COLUMN_TECHNOLOGY] = {KEYED(technology), TEXT, "technology radio rat tecnologia technologie",
                           "tech radiotype networktype generation", ""},
    [COLUMN_BAND] = {KEYED(band), TEXT, "lteband nrband eutraband operatingband bandnumber freqbandindicator",
                     "band frequencyband freqband", ""},
    [COLUMN_SITE] = {KEYED(site), TEXT, SITE_HEADERS},
    [COLUMN_SITE_ID] = {"site", 0, TEXT, SITE_HEADERS},
    [COLUMN_SECTOR_ID] = {"sector", 0, TEXT, "sector sectorid sectorno sectornumber",
                          "cellid cell localcellid", "id"},
    [COLUMN_CHANNEL] = {"channel", 0, TEXT, "earfcnul ulearfcn uplinkearfcn uarfcn arfcn",
                        "channelnumber channelno", "carrier channel channelid carrierid"},
    [COLUMN_MIN_ELECTRICAL_TILT] = {KEYED(min_electrical_tilt_deg), ANGLE, "", "", ""},
    [COLUMN_MAX_ELECTRICAL_TILT] = {KEYED(max_electrical_tilt_deg), ANGLE, "", "", ""},
    [COLUMN_MIN_MECHANICAL_TILT] = {KEYED(min_mechanical_tilt_deg), ANGLE, "", "", ""},
    [COLUMN_MAX_MECHANICAL_TILT] = {KEYED(max_mechanical_tilt_deg), ANGLE, "", "", ""},
    [COLUMN_MIN_AZIMUTH] = {KEYED(min_azimuth_deg), ANGLE, "", "", ""},
    [COLUMN_MAX_AZIMUTH] = {KEYED(max_azimuth_deg), ANGLE, "", "", ""},
    [COLUMN_MIN_POWER] = {KEYED(min_power_dbm), POWER, "", "", ""},
    [COLUMN_MAX_POWER] = {KEYED(max_power_dbm), POWER, "", "", ""},
    [COLUMN_WEIGHT] = {KEYED(weight), AMOUNT, "weight weights ueweight trafficweight gewicht poids peso",
                       "traffic trafficvolume trafficdemand population pop demand users usercount numusers "
                       "subscribers inhabitants",
                       ""},
};

// Names that count as FIT_WORDS, alone or among fillers.
static const char *const further_names[QUANTITIES] = {
    [COLUMN_LATITUDE] = "latd latgrad breitegrad",
    [COLUMN_LONGITUDE] = "lond longd longrad längegrad",
    [COLUMN_LATITUDE_LONGITUDE] = ("latlon latlong latlng latitudelongitude coordinates coords coordonnees "
                                   "coordonnées coordenadas koordinaten position geopoint gps"),
    [COLUMN_LONGITUDE_LATITUDE] = "lonlat longlat lnglat longitudelatitude wkt geometry geom",
    [COLUMN_HEIGHT] = "hoogte altezza hoehe",
    [COLUMN_AZIMUTH] = "azim hoofdstraalrichting hauptstrahlrichtung",
    [COLUMN_POWER] = "potência potenza sendeleistung",
    [COLUMN_FEEDER_LOSS] = "transmissionloss transmissionlosses",
    [COLUMN_ELECTRICAL_TILT] = "tiltele tiltelec eletilt downtiltelectrical",
    [COLUMN_MECHANICAL_TILT] = "tiltmec tiltmech mectilt downtiltmechanical",
    [COLUMN_FREQUENCY] = "frequentie frequencia frequência frequenza frequence",
    [COLUMN_NRARFCN] = "nrarfcn arfcnnr",
    [COLUMN_EIRP] = "eirp maxeirp erp",
    [COLUMN_ELEVATION] = "elevationangle uptilt anguloelevacao",
};

// Words on either side of a name that leave its meaning as it is.
static const char fillers[] =
    "tx transmit transmitter transmissor ant antenna antena antenne lte nr 4g 5g dl "
    "downlink center centre cell sector total additional angle value of （ ）";

// The first of each dimension is that of the keys.
static const Unit units[] = {
    {LENGTH, false, "m", "m meter meters metre metres mtr mtrs", 1, 0},
    {LENGTH, false, "ft", "ft feet foot ' ′", 0.3048, 0},
    {LENGTH, false, "km", "km", 1000, 0},
    {LENGTH, false, "cm", "cm", 0.01, 0},
    {ANGLE, false, "deg", "deg degs degree degrees ° º ˚", 1, 0},
    {ANGLE, false, "rad", "rad radian radians", 57.29577951308232, 0},
    {POWER, false, "dBm", "dbm", 1, 0},
    {POWER, false, "dBW", "dbw", 1, 30},
    {POWER, true, "W", "w watt watts", 1e3, 0},
    {POWER, true, "mW", "mw", 1, 0},
    {POWER, true, "kW", "kw", 1e6, 0},
    {LOSS, false, "dB", "db", 1, 0},
    {FREQUENCY, false, "MHz", "mhz", 1, 0},
    {FREQUENCY, false, "GHz", "ghz", 1e3, 0},
    {FREQUENCY, false, "kHz", "khz", 1e-3, 0},
    {FREQUENCY, false, "Hz", "hz", 1e-6, 0},
};

// Words after a header's name that leave its meaning as it is.
static const char qualifiers[] = "in agl aboveground wgs84 dd dec decimal dms true";

const char *unit_names(Dimension dimension) {
  static const char *const names[] = {[TEXT] = "none",        [LENGTH] = "m, km, cm or ft",
                                      [ANGLE] = "deg or rad", [POWER] = "dBm, dBW, W, mW or kW",
                                      [LOSS] = "dB",          [FREQUENCY] = "MHz, GHz, kHz or Hz",
                                      [CHANNEL] = "none",     [AMOUNT] = "none"};
  return names[dimension];
}

const char *quantity_key(Quantity quantity) {
  return descriptions[quantity].key;
}

Dimension quantity_dimension(Quantity quantity) {
  return descriptions[quantity].dimension;
}

void quantity_range(Quantity quantity, double *low, double *high) {
  if (quantity == COLUMN_LATITUDE || quantity == COLUMN_LONGITUDE) {
    *high = quantity == COLUMN_LATITUDE ? 90 : 180;
    *low = -*high;
  } else if (quantity == COLUMN_FREQUENCY) {
    *low = 100;
    *high = 1e5;
  } else if (quantity_dimension(quantity) == CHANNEL) {
    *low = quantity == COLUMN_NRARFCN ? MIN_NRARFCN : 0;
    *high = MAX_NRARFCN;
  } else if (quantity == COLUMN_WEIGHT) {
    *low = 0;
    *high = MAX_UE_WEIGHT;
  } else if (quantity == COLUMN_EIRP) {
    *low = -100;
    *high = 120;
  } else {
    sector_key_range(quantity_key(quantity == COLUMN_ELEVATION ? COLUMN_ELECTRICAL_TILT : quantity), low,
                     high);
  }
}

const char *quantity_setting(const ColumnSettings *settings, Quantity quantity) {
  if (!has_column_key(quantity))
    return NULL;
  return *(const char *const *)((const char *)settings + descriptions[quantity].setting);
}

static char lower(char c) {
  return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

bool has_word(const char *words, const char *text, size_t length) {
  while (*words) {
    size_t word_length = strcspn(words, " "), same = 0;
    while (word_length == length && same < length && words[same] == lower(text[same]))
      same++;
    if (length && same == length)
      return true;
    words += word_length + (words[word_length] == ' ');
  }
  return false;
}

bool has_stem(const char *plain, const char *stems) {
  while (*stems) {
    size_t length = strcspn(stems, " ");
    for (const char *at = plain; *at; at++)
      if (*at == *stems && strncmp(at, stems, length) == 0)
        return true;
    stems += length + (stems[length] == ' ');
  }
  return false;
}

static const Unit *unit_of(const char *text, size_t length, Dimension dimension) {
  for (size_t i = 0; i < COUNT_OF(units); i++)
    if (units[i].dimension == dimension && has_word(units[i].spellings, text, length))
      return &units[i];
  return NULL;
}

const Unit *find_unit(const char *spelling, Dimension dimension) {
  size_t length = strlen(spelling);
  return unit_of(spelling, length - (length && spelling[length - 1] == '.'), dimension);
}

const Unit *base_unit(Dimension dimension) {
  for (size_t i = 0; i < COUNT_OF(units); i++)
    if (units[i].dimension == dimension)
      return &units[i];
  return NULL;
}

double convert(double value, const Unit *unit) {
  if (!unit || unit == base_unit(unit->dimension))
    return value;
  value *= unit->factor;
  if (unit->linear_power)
    return value > 1e-30 && value < 1e30 ? to_db((float)value) : NAN;
  return round_converted(value + unit->offset);
}

static bool is_alphanumeric(char c) {
  return (lower(c) >= 'a' && lower(c) <= 'z') || (c >= '0' && c <= '9');
}

ShortText plain_header(const char *header) {
  ShortText plain = {""};
  for (size_t length = 0; *header && length + 2 < sizeof plain.text; header++)
    if (*header == '\xC3' && header[1]) { // accented Latin letters
      plain.text[length++] = *header++;
      plain.text[length++] = (char)(*header | 0x20);
    } else if (is_alphanumeric(*header) || (unsigned char)*header > 0x7F) {
      plain.text[length++] = lower(*header);
    }
  return plain;
}

// Whether `text` is nothing but qualifiers and at most one unit.
static bool match_suffix(const char *text, Dimension dimension, const Unit **unit) {
  size_t total = strlen(text);
  if (total > 32 || (total && dimension == TEXT) || strcmp(text, "in") == 0) // "in" alone is inches
    return false;
  for (size_t length = total; length; length--) {
    const Unit *found = *unit ? *unit : unit_of(text, length, dimension);
    const Unit *so_far = has_word(qualifiers, text, length) ? *unit : found;
    if ((so_far != *unit || has_word(qualifiers, text, length)) &&
        match_suffix(text + length, dimension, &so_far)) {
      *unit = so_far;
      return true;
    }
  }
  return !total;
}

static int fit_of(const Description *description, const char *plain, size_t length) {
  return has_word(description->sure, plain, length)     ? FIT_SURE
         : has_word(description->likely, plain, length) ? FIT_LIKELY
         : has_word(description->guess, plain, length)  ? FIT_GUESS
                                                        : FIT_NONE;
}

// Bit n is set if one of `words` is the first n bytes of `plain`.
static uint64_t starts_with(const char *words, const char *plain) {
  uint64_t lengths = 0;
  for (const char *word = words; word && *plain && (word = strchr(word, *plain)); word++) {
    size_t length = word == words || word[-1] == ' ' ? strcspn(word, " ") : 0;
    if (length && length < 64 && strncmp(word, plain, length) == 0)
      lengths |= (uint64_t)1 << length;
  }
  return lengths;
}

HeaderMatch match_name(const char *header, Quantity quantity) {
  const Description *description = &descriptions[quantity];
  ShortText plain = plain_header(header);
  size_t total = strlen(plain.text);
  uint64_t names = starts_with(description->sure, plain.text) | starts_with(description->likely, plain.text) |
                   starts_with(description->guess, plain.text);
  for (size_t length = total < 32 ? total : 32; length; length--) {
    if (!(names >> length & 1))
      continue;
    HeaderMatch match = {fit_of(description, plain.text, length), NULL};
    if (match.fit && match_suffix(plain.text + length, description->dimension, &match.unit))
      return match;
  }
  // "Height (yd)" must not be passed over, nor read as metres.
  size_t name_length = strcspn(header, "([");
  if (!header[name_length] || description->dimension == TEXT)
    return (HeaderMatch){FIT_NONE, NULL};
  plain = plain_header(textf("%.*s", (int)name_length, header).text);
  return (HeaderMatch){fit_of(description, plain.text, strlen(plain.text)) ? FIT_ODD_UNIT : FIT_NONE, NULL};
}

// Whether `text` is one name of the quantity, unless that came before, among fillers and at most one unit.
static bool match_words(const char *text, Quantity quantity, bool named, const Unit **unit) {
  const Description *description = &descriptions[quantity];
  if (!*text || strcmp(text, "in") == 0)
    return named && !*text;
  uint64_t names = named ? 0
                         : starts_with(description->sure, text) | starts_with(description->likely, text) |
                               starts_with(further_names[quantity], text);
  uint64_t others = starts_with(fillers, text) | starts_with(qualifiers, text), spellings = 0;
  // "Rad" before a name is the radiation centre.
  for (size_t i = 0; !*unit && (named || *text != 'r') && i < COUNT_OF(units); i++)
    spellings |= units[i].dimension == description->dimension ? starts_with(units[i].spellings, text) : 0;
  for (size_t length = strlen(text); length; length--) {
    const char *rest = text + length;
    if (((names >> length & 1) && match_words(rest, quantity, true, unit)) ||
        ((others >> length & 1) && match_words(rest, quantity, named, unit)))
      return true;
    const Unit *found = spellings >> length & 1 ? unit_of(text, length, description->dimension) : NULL;
    if (found && match_words(rest, quantity, named, &found)) {
      *unit = found;
      return true;
    }
  }
  return false;
}

// A limit has a header of its quantity, with "min" or "max" anywhere in it.
static HeaderMatch match_limit(const char *header, Quantity limit) {
  static const Quantity limited[] = {COLUMN_ELECTRICAL_TILT, COLUMN_MECHANICAL_TILT, COLUMN_AZIMUTH,
                                     COLUMN_POWER};
  int place = (int)limit - COLUMN_MIN_ELECTRICAL_TILT;
  const char *word = place % 2 ? "maximum" : "minimum", *at = header;
  while (*at && strncasecmp(at, word, 3) != 0)
    at++;
  if (!*at)
    return (HeaderMatch){FIT_NONE, NULL};
  const char *rest = at + (strncasecmp(at, word, strlen(word)) == 0 ? strlen(word) : 3);
  return match_header(textf("%.*s%s", (int)(at - header), header, rest).text, limited[place / 2]);
}

bool names_limit(const char *header) {
  for (int limit = COLUMN_MIN_ELECTRICAL_TILT; limit <= COLUMN_MAX_POWER; limit++)
    if (match_limit(header, limit).fit > FIT_ODD_UNIT)
      return true;
  return false;
}

// Only the ratios of weights count, so any unit will do.
static HeaderMatch match_weight(const char *header) {
  ShortText plain = plain_header(textf("%.*s", (int)strcspn(header, "(["), header).text);
  const char *wide_bracket = strstr(plain.text, "（");
  size_t total = wide_bracket ? (size_t)(wide_bracket - plain.text) : strlen(plain.text);
  int fit = FIT_NONE;
  for (size_t length = total < 32 ? total : 32; length && !fit; length--)
    if (length == total || has_word("bps kbps mbps gbps mbits kb mb gb tb erl erlang count",
                                    plain.text + length, total - length))
      fit = fit_of(&descriptions[COLUMN_WEIGHT], plain.text, length);
  return (HeaderMatch){fit, NULL};
}

HeaderMatch match_header(const char *header, Quantity quantity) {
  enum { LONGEST = 48 };
  if (is_for_optimiser(quantity))
    return quantity == COLUMN_WEIGHT ? match_weight(header) : match_limit(header, quantity);
  HeaderMatch match = match_name(header, quantity), among_words = {FIT_WORDS, NULL};
  ShortText plain = plain_header(header);
  return match.fit < FIT_GUESS && descriptions[quantity].dimension != TEXT && strlen(plain.text) <= LONGEST &&
                 match_words(plain.text, quantity, false, &among_words.unit)
             ? among_words
             : match;
}

static bool is_capital(char c) {
  return c >= 'A' && c <= 'Z';
}

static bool starts_word(const char *header, size_t at) {
  return !at || !is_alphanumeric(header[at - 1]) || !is_alphanumeric(header[at]) ||
         (is_capital(header[at]) && !is_capital(header[at - 1]));
}

const Unit *inner_unit(const char *header, Dimension dimension) {
  enum { LONGEST = 7 };
  size_t total = strlen(header);
  for (size_t length = LONGEST; length; length--)
    for (size_t at = 0; at + length <= total; at++) {
      const Unit *unit = unit_of(header + at, length, dimension);
      // A long spelling may be glued to the word before, but "Grad" is no radian.
      bool glued = length >= 3 && dimension != ANGLE;
      if (unit && (glued || starts_word(header, at)) && starts_word(header, at + length) &&
          is_alphanumeric(header[at]))
        return unit;
    }
  return NULL;
}

const Unit *header_unit(const char *header, Dimension dimension) {
  size_t end = strlen(header);
  while (end && strchr(")] .", header[end - 1]))
    end--;
  size_t start = end;
  while (start && !strchr("([ _/,-", header[start - 1]))
    start--;
  return unit_of(header + start, end - start, dimension);
}
