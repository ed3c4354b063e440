#include <regex>

#include "files/tour_files.h"
#include "support/errors.h"
#include "tools/command.h"

namespace cellular::testing {
namespace {

using cellmat::parse_instance;

// A rectangle of 30 by 40 with a city on one side. The best tour is 1 3 2 5 4.
const std::string kBox =
    "NAME : box\nCOMMENT : Made up: five cities\nTYPE : TSP\nDIMENSION : 5\n"
    "EDGE_WEIGHT_TYPE : EUC_2D\nNODE_COORD_SECTION\n"
    "1 0 0\n2 30 40\n3 30 0\n4 0 20.5\n5 0 40\nEOF\n";

std::string changed(const char* pattern, const char* replacement) {
  return std::regex_replace(kBox, std::regex(pattern), replacement);
}

std::vector<double> coordinates_in(const std::string& text) {
  std::vector<double> all;
  for (const City city : parse_instance("f", text).cities) all.insert(all.end(), {city.x, city.y});
  return all;
}

TEST(TourFiles, AnInstanceAsPeopleSaveItReadsAsTheCleanOne) {
  for (const std::string& text :
       {kBox, changed("EOF\n", ""), changed("\nEOF\n", ""), changed("\n", "\r\n"),
        changed("\n", "\r"), "\xEF\xBB\xBF" + kBox, changed(" ", "\t"), changed("\n", " \n\n  "),
        changed(" : ", ":"), changed(" : ", " "), changed("SECTION", "section :"),
        changed("20.5", "+2.05e+01"), changed("DIMENSION : 5\n", ""), kBox + "trailing words",
        changed("TSP", "TSP (a remark)"), changed("EOF", "DISPLAY_DATA_SECTION\n1 7 7")}) {
    EXPECT_EQ(coordinates_in(text), std::vector<double>({0, 0, 30, 40, 30, 0, 0, 20.5, 0, 40}))
        << text;
    EXPECT_EQ(parse_instance("f", text).name, "box") << text;
    EXPECT_EQ(parse_instance("f", text).metric, TourMetric::euc_2d) << text;
  }
  for (const auto& [type, metric] : {std::pair{"CEIL_2D", TourMetric::ceil_2d},
                                     {"ATT", TourMetric::att},
                                     {"geo", TourMetric::geo}}) {
    EXPECT_EQ(parse_instance("f", changed("EUC_2D", type)).metric, metric);
  }
}

TEST(TourFiles, APlainListMayHaveNumbersHeadingsOrACount) {
  for (const char* text :
       {"1.5 2\n-3 4", "x,y\r\n1.5,2\r\n-3, 4\r\n", "\"x\";\"y\"\n\"1.5\";\"2\"\n-3;4\n;\n",
        "2\n1.5\t2\n-3\t4\n", "# places\n0 1.5 2 # the first\n1 -3 4\n",
        "My cities\nid,x,y\n1,1.5,2\n2,-3,4"}) {
    EXPECT_EQ(coordinates_in(text), std::vector<double>({1.5, 2, -3, 4})) << text;
    EXPECT_EQ(parse_instance("f", text).metric, TourMetric::euclidean);
  }
}

TEST(TourFiles, APlainListMayHaveNamesOrDecimalCommas) {
  for (const char* text :
       {"x;y\r\n1,5;2\r\n-3,0;4\r\n", "Nr;x;y\n1;1,5;2\n2;-3;0,4E+01\n",
        "id #,x,y\n1,1.5,2\n2,-3,4", "name,x,y\nSt. John's,1.5,2\n\"Washington, D.C.\",-3,4\n",
        "New York 1.5 2\nRome -3 4\n", "Washington, D.C.\t1.5\t2\nRome\t-3\t4\n",
        "Store #12,1.5,2\n1st Avenue,-3,4 # shut\n",
        "Ort;Land;x;y\nKöln;DE;1,5;2\nSt. Gallen;CH;-3;4\n"}) {
    EXPECT_EQ(coordinates_in(text), std::vector<double>({1.5, 2, -3, 4})) << text;
    EXPECT_EQ(parse_instance("f", text).numbers, std::vector<std::int64_t>({1, 2})) << text;
  }
}

TEST(TourFiles, ANameMayHoldNumbersSeparatorsAndHashes) {
  for (const char* text :
       {"name,x,y\n\"Smith; \"\"Sons\"\", 1\",1.5,2\n\"#2 Depot\",-3,4\n",
        "Gate B2 #1,1.5,2\nRoute 66 #2,-3,4 #done!\n#why?\n", "Stop 1\t1.5\t2\n7 Eleven\t-3\t4\n",
        "name x y\n\"Pier 39\" 1.5 2\nSan Luis Obispo -3 4\n", "A;B,1.5,2\nC,-3,4\nEOF\nD,9,9\n"}) {
    EXPECT_EQ(coordinates_in(text), std::vector<double>({1.5, 2, -3, 4})) << text;
  }
}

TEST(TourFiles, ASpreadsheetsTotalsLineBreaksAndMinusSignsChangeNothing) {
  for (const char* text :
       {"name,x,y\nA,1.5,2\nB,-3,4\nTotal,-1.5,6\n", "id;x;y\n1;1,5;2\n2;-3;4\nSumme:;;\n",
        "x,y,name\n-1.5,6,Total (2 cities)\n1.5,2,A\n-3,4,B\n", "A,1.5,2\nB,-3,4\n,-1.5,6\n",
        "Total Station 1.5 2\nB -3 4\nGrand total -1.5 6\n",
        "id,name,x,y\n1,A,1.5,2\n2,B,-3,4\n,TOTAL,9,9",
        "\"the\r\nname\",x,y\r\n\"Depot\r\n\r\n7,8\r\n# 2\",1.5,2\r\nB,-3,4\r\n",
        "1.5 2\n\u22123 4\n", "5\" disk,1.5,2\nB,\u221230e\u22121,4\n"}) {
    EXPECT_EQ(coordinates_in(text), std::vector<double>({1.5, 2, -3, 4})) << text;
  }
}

TEST(TourFiles, HeadingsPickTheColumns) {
  for (const char* text :
       {"id,name,x,y\n70,A,1.5,2\n5,B,-3,4\n", "name,Nr.,Y,X,demand\nA,70,2,1.5,\nB,5,4,-3,7\n",
        "Cities 2024,,\n2,,\n#,x,y,\n70,1.5,2,\n5,-3,4,\n",
        "\tx (km)\ty (km)\n70\t1.5\t2\n5\t-3\t4\n", "City ID\ta\tb\n70\t1.5\t2\n5\t-3\t4\n",
        "stop;start_lat;start_lon\n70;2;1,5\n5;4;-3\n"}) {
    EXPECT_EQ(coordinates_in(text), std::vector<double>({1.5, 2, -3, 4})) << text;
    EXPECT_EQ(parse_instance("f", text).numbers, std::vector<std::int64_t>({70, 5})) << text;
  }
}

TEST(TourFiles, NoRowIsDroppedAndNoColumnShifts) {
  const std::pair<const char*, const char*> cases[] = {
      {"name,x,y\nA,,\nB,30,0\n", "line 2: a coordinate is missing"},
      {"name,a,b\nA,#N/A,#N/A\nB,30,0\n", "line 2: the coordinate '#N/A'"},
      {"A,0,0\n\"B,30,0\n\"C\",5,5\n", "line 2: a quote is not closed"},
      {"A,0,0\n\"Big\" Apple,30,0\n", "line 2: a quote is not closed, or text follows it"},
      {"NaN,NaN\n30,0\n", "line 1: the coordinate 'NaN'"},
      {"x;y\n0;0\n#NV;#NV\n", "line 3: the coordinate '#NV'"},
      {"0,0\n########,0\n", "line 2: the coordinate '########'"},
      {"A,0,0\n#B,30,0\n", "line 2: '#B' may be a comment or a name"},
      {"B\t30\t0\nPier 39\t5\t\n", "line 2: a coordinate is missing"},
      {"name,x,y,demand\nA,0,0,\nB,30,,7\n", "line 3: a coordinate is missing"},
      {"id,x,y\n1,0,\n2,30,\n", "line 2: a coordinate is missing"},
      {"Rome,41.9,12.5\nOslo,,10.7\n", "line 2: a coordinate is missing"},
      {"x,y\n\"1,200\",800\n", "decimal commas need semicolons"},
      {"x,y\n1,5,2\n", "line 2: '1,5,2' has 3 columns, where the list has 2"},
      {"x,y,lat,lon\n1,2,3,4\n", "line 1: the headings 'x' and 'lon' name the same coordinate"}};
  for (const auto& bad : cases) {
    SCOPED_TRACE(bad.first);
    EXPECT_THAT([&] { parse_instance("f", bad.first); }, fails_with<FileError>(bad.second));
  }
}

TEST(TourFiles, AnErrorNamesItsCauseAndLine) {
  const std::pair<std::string, const char*> cases[] = {
      {changed("EUC_2D", "EXPLICIT"), "'f', line 5: EDGE_WEIGHT_TYPE 'EXPLICIT' is not supported"},
      {changed(": TSP", ": ATSP"), "line 3: TYPE 'ATSP'"},
      {changed(": 5", ": 6"), "line 4: DIMENSION is 6, but the file has 5 cities"},
      {changed(": 5", ": 4"), "line 4: DIMENSION is 4, but the file has 5 cities"},
      {changed(": 5", ": many"), "line 4: DIMENSION is 'many'"},
      {changed("20.5", "nan"), "line 10: the coordinate 'nan'"},
      {changed("20.5", "20,5"), "line 10: the coordinate '20,5' is not a number"},
      {changed(" 20.5", ""), "line 10: '4 0' is not a city's number, x and y"},
      {changed("\n4 ", "\n2 "), "line 10: city 2 is already on line 8"},
      {changed("EOF", "FIXED_EDGES_SECTION"), "line 12: FIXED_EDGES_SECTION is not supported"},
      {changed("NODE_COORD_SECTION\n", ""), "line 6: a city comes before any NODE_COORD_SECTION"},
      {changed("EDGE.*\n", ""), "'f': it has no EDGE_WEIGHT_TYPE"},
      {"\r\n\r\n1 2\r\n3 4 5\r\n", "line 4: '3 4 5' has 3 columns, where the list has 2"},
      {"1,5;2\n1.234;7\n", "line 2: the coordinates have both points and commas"},
      {"1.234,5;2\n", "line 1: the coordinate '1.234,5' is not a number"},
      {"Rome,41.9,12.5,2800000\n", "is not a city's x and y, alone or after its number or name"},
      {changed("\n4 ", "\n4: "), "line 10: a city's number is '4:'"},
      {"1 +-2\n", "the coordinate '+-2'"},
      {"1 2\n3 " + std::string(39, 'a') + "ö\n", "aa...' is not a number"},
      {std::string(20000, ','), "it has more than 16384 columns"},
      {"Depot 1 2\n3 4\n", "line 2: '3 4' has 2 columns, where the list has 3"},
      {"1,0,0\nOslo,5,5\n", "line 2: a city's number is 'Oslo'"},
      {"1,5\t2,5\n", "decimal commas need semicolons"},
      {"across,along,height\n3,1,0\n9,4,0\n", "line 2: the first of three columns does not count"},
      {"1,5 2,5\n", "line 1: the coordinate '5 2'"},
      {"1 5 0\n7 2 0\n", "line 2: the first of three columns does not count"},
      {"0.5 1 2\n", "a city's number is '0.5'"},
      {"x y z\n1 2 3\n", "line 1: it has a z"},
      {"3\n1 2\n", "line 1: the count is 3"},
      {std::string("1\0 \0", 4), "not plain text"},
      {"", "it has no cities"}};
  for (const auto& bad : cases)
    EXPECT_THAT([&] { parse_instance("f", bad.first); }, fails_with<FileError>(bad.second));
}

using TourCommand = Command;

TEST_F(TourCommand, WritesATsplibTourAndScoresAgainstOne) {
  put_text("box.tsp", kBox);
  EXPECT_EQ(succeed("tour box.tsp -o box.tour --picture p.png --optimum 100"),
            "cities   5\nlength   141\noptimum  100\nexcess   41.00 %\n");
  EXPECT_THAT(text("box.tour"),
              ::testing::MatchesRegex("NAME : box.tour\nCOMMENT : Length 141\nTYPE : TOUR\n"
                                      "DIMENSION : 5\nTOUR_SECTION\n1\n(3\n2\n5\n4|4\n5\n2\n3)\n"
                                      "-1\nEOF\n"));
  const cv::Mat picture = image("p.png");
  EXPECT_NEAR(picture.cols / static_cast<double>(picture.rows), 0.75, 0.02);
  EXPECT_LT(cv::mean(picture.col(16))[1], 150);

  const Json results =
      Json::parse(succeed("tour box.tsp -o again.tour --truth box.tour --metric euclidean --json"));
  EXPECT_EQ(results["length"], 140);
  EXPECT_EQ(results["excess"], 0);
}

TEST_F(TourCommand, KeepsAListsOwnNumbersAndDrawsEvenOneCity) {
  put_text("two.csv", "id,x,y\n70,0,0\n5,0.3,0.4\n");
  EXPECT_EQ(succeed("tour two.csv -o t.tour --preset reference"), "cities   2\nlength   1\n");
  EXPECT_THAT(text("t.tour"), ::testing::HasSubstr("SECTION\n70\n5\n-1"));
  put_text("one.txt", "4 4");
  EXPECT_EQ(succeed("tour one.txt -o t.tour --picture p.png"), "cities   1\nlength   0\n");
  EXPECT_FALSE(image("p.png").empty());
}

TEST_F(TourCommand, GeoFindsTheLatitudeByItsHeading) {
  // A degree of longitude at 60 degrees north is 55.7 km, and one of latitude is 111.3 km.
  for (const char* list : {"60,5\n60,6\n", "lat,lon\n60,5\n60,6\n", "lon,lat\n5,60\n6,60\n",
                           "Longitude (deg)\tLatitude (deg)\n5\t60\n6\t60\n"}) {
    put_text("world.csv", list);
    EXPECT_EQ(succeed("tour world.csv -o t.tour --metric geo"), "cities   2\nlength   112\n")
        << list;
  }
}

TEST_F(TourCommand, GeoTellsDecimalDegreesFromMinutes) {
  // A degree of latitude is 111.3 km, and each edge is rounded up.
  const auto length = [&](const std::string& arguments) {
    return Json::parse(succeed("tour world -o t.tour --json " + arguments))["length"];
  };
  put_text("world", "lat,lon\n-0.25,5\n0.75,5\n");
  EXPECT_EQ(length("--metric geo"), 2 * 112);
  put_text("world", "10,5\n10.30,5\n");
  expect_failure("tour world -o t.tour --metric geo", "say --angles decimal");
  expect_failure("tour world -o t.tour --angles decimal", "no effect without --metric geo");
  EXPECT_EQ(length("--metric geo --angles decimal"), 2 * 34);
  EXPECT_EQ(length("--metric geo --angles minutes"), 2 * 56);

  put_text("world", "EDGE_WEIGHT_TYPE: GEO\nNODE_COORD_SECTION\n1 10 5\n2 10.30 5\n");
  EXPECT_EQ(length(""), 2 * 56);
  put_text("world", "EDGE_WEIGHT_TYPE: GEO\nNODE_COORD_SECTION\n1 10 5\n2 10.75 5\n");
  EXPECT_THAT(run("tour world -o t.tour").err, ::testing::HasSubstr("looks like decimal degrees"));
  EXPECT_EQ(length("--angles decimal"), 2 * 84);
}

TEST_F(TourCommand, BadInputIsNamedAndChangesNoFile) {
  put_text("box.tsp", kBox);
  put_text("short.tsp", changed(": 5", ": 6"));
  put_text("twice.tour", "TOUR_SECTION\n1 2\n2\n");
  put_text("few.tour", "1 2 -1");
  put_text("t.tour", "kept");
  const std::pair<const char*, const char*> cases[] = {
      {"short.tsp", "'short.tsp', line 4: DIMENSION is 6"},
      {"missing.tsp", "missing.tsp"},
      {"box.tsp --truth twice.tour", "line 3: city 2 comes twice"},
      {"box.tsp --truth few.tour", "it visits 2 cities"},
      {"box.tsp --preset reference --kicks 2", "neighbours is 0"},
      {"box.tsp --topology round", "--topology"},
      {"box.tsp --picture p.xyz", "no image format"}};
  for (const auto& [arguments, cause] : cases)
    expect_failure("tour -o t.tour " + std::string(arguments), cause);
  EXPECT_EQ(text("t.tour"), "kept");
}

}  // namespace
}  // namespace cellular::testing
