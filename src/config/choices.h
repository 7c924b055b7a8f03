// The values of the keys that are choices, and the limits that keys and kernels share.
#pragma once

enum { MAX_SECTORS = 200000, MAX_UES = 100000000, MAX_RBS = 275, REUSE_GROUPS = 3 };
enum { MAX_SECTOR_PORTS = 64, MAX_UE_PORTS = 8, MAX_LAYERS = 16, MAX_UE_LAYERS = 4 };
enum { MAX_CLUTTER_CLASSES = 255 };
enum { LTE_SUBCARRIER_KHZ = 15 };
enum { MIN_NRARFCN = 20000, MAX_NRARFCN = 3279165 }; // 100 MHz, and the last of TS 38.104 Table 5.4.2.1-1

// The first of each is its key's default.
enum { DOWNLINK, UPLINK };
enum { LAYOUT_HEX, LAYOUT_INDOOR, LAYOUT_LIST, LAYOUT_FILE };
enum { TECHNOLOGY_NR, TECHNOLOGY_LTE };                     // no default
enum { SITES_BY_POSITION, SITES_BY_ID, SITES_BY_DISTANCE }; // no default
enum { CLOCKWISE, ANTICLOCKWISE };
enum { SWITCHED_ON, SWITCHED_OFF };
typedef enum { LOS_RANDOM, LOS_ALWAYS, LOS_NEVER } LosRule;
typedef enum { OFFICE_OPEN, OFFICE_MIXED } OfficeKind;
typedef enum { MEDIUM_CITY, LARGE_CITY, SUBURBAN, OPEN_AREA } Environment;
enum { VERTICAL, HORIZONTAL };
typedef enum { ZONE_INLAND, ZONE_COASTAL, ZONE_SEA } Zone;
typedef enum { UNIT_METRE, UNIT_FOOT, UNIT_US_FOOT } HeightUnit;
typedef enum { EQUAL_SHARE, ROUND_ROBIN, PROPORTIONAL_FAIR, MAX_RATE } SchedulerKind;
typedef enum { EDGE_SINR, MEAN_SINR, FAIR_THROUGHPUT, COVERAGE } Objective;
enum { LINK_SHANNON, LINK_MCS };
enum { THRESHOLDS_LENA, THRESHOLDS_AERIAL };
typedef enum {
  PRECODING_RECIPROCITY,
  PRECODING_TYPE1,
  PRECODING_TYPE2,
  PRECODING_BEAMS,
  PRECODING_NONE
} Precoding;
enum { RECEIVER_IRC, RECEIVER_MRC };
enum { ESTIMATION_REALISTIC, ESTIMATION_IDEAL };
typedef enum { FULL_BUFFER, PARTIAL_LOAD, FTP } TrafficKind;
enum { REUSE_1, REUSE_3, REUSE_FRACTIONAL, REUSE_SOFT };
enum { SAME_CHANNEL, ADJACENT_CHANNEL };
enum { SECOND_NONE, SECOND_CO_SITED, SECOND_SHIFTED };
