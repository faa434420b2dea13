package feed

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// buildFaresV1 returns overrides with the given rows of fare_attributes.txt and fare_rules.txt.
func buildFaresV1(attributeRows, ruleRows string) fileSet {
	return fileSet{
		"fare_attributes.txt": fareAttributesHeader + attributeRows,
		"fare_rules.txt":      fareRulesHeader + ruleRows,
	}
}

// buildFaresV2 returns overrides with legRules as fare_leg_rules.txt.
// At a counter, an adult pays 3 for the product "low" and 7 for the product "high".
func buildFaresV2(legRules string) fileSet {
	return fileSet{
		"fare_leg_rules.txt":   legRules,
		"route_networks.txt":   "network_id,route_id\nnet,r\n",
		"stop_areas.txt":       "area_id,stop_id\nwest,A\nmid,B\neast,C\n",
		"timeframes.txt":       "timeframe_group_id,start_time,end_time,service_id\npeak,06:00:00,07:00:00,daily\n",
		"fare_media.txt":       "fare_media_id,fare_media_type\ncash,0\ncard,2\n",
		"rider_categories.txt": "rider_category_id,is_default_fare_category\ngrown,1\nchild,0\n",
		"fare_products.txt": "fare_product_id,amount,currency,rider_category_id,fare_media_id\n" +
			"low,2,CNY,grown,card\nlow,3,CNY,grown,cash\nlow,1,CNY,child,cash\nhigh,7,CNY\n",
	}
}

func TestReadGTFS_Fares(t *testing.T) {
	twoAgencies := buildFaresV1("mine,5,CNY,blue\ntheirs,1,CNY,red\n", "")
	twoAgencies["agency.txt"] = "agency_id,agency_name,agency_timezone\nblue,Blue,Europe/Berlin\nred,Red,Europe/Paris\n"
	for name, test := range map[string]struct {
		overrides                          fileSet
		expectedAB, expectedAC, expectedBC string
	}{
		"no fares":               {fileSet{"fare_attributes.txt": ""}, "none", "none", "none"},
		"rule overrides default": {buildFaresV1("any,1,CNY\nfar,9,CNY\n", "far,r,1,3\n"), "1.00", "9.00", "1.00"},
		"cheapest rule":          {buildFaresV1("a,5,CNY\nb,4,CNY\n", "a,r\nb,,,3\n"), "5.00", "4.00", "4.00"},
		"agency":                 {twoAgencies, "5.00", "5.00", "5.00"},
		"contained zones": {
			buildFaresV1("a,5,CNY\nb,8,CNY\n", "a,,,,1\na,,,,2\nb,,,,3\nb,,,,1\nb,,,,2\n"),
			"5.00", "8.00", "none",
		},
		"v2 areas": {
			buildFaresV2("network_id,from_area_id,to_area_id,fare_product_id\nnet,west,mid,low\nnet,west,east,high\n"),
			"3.00", "7.00", "none",
		},
		"v2 empty cell matches unlisted areas": {
			buildFaresV2("from_area_id,to_area_id,fare_product_id\nwest,mid,high\n,,low\n"),
			"7.00", "none", "3.00",
		},
		"v2 priority": {
			buildFaresV2("from_area_id,to_area_id,fare_product_id,rule_priority\nwest,mid,high,1\n,,low,\n"),
			"7.00", "3.00", "3.00",
		},
		"v2 timeframe": {
			buildFaresV2("from_timeframe_group_id,fare_product_id,rule_priority\npeak,high,1\n,low,0\n"),
			"7.00", "7.00", "3.00",
		},
	} {
		t.Run(name, func(t *testing.T) {
			schedule, _ := importFeed(t, test.overrides)
			require.Equal(t, "06:30-07:00 "+test.expectedAB, describeRides(schedule, "A", "B", monday))
			require.Equal(t, "06:30-08:00 "+test.expectedAC, describeRides(schedule, "A", "C", monday))
			require.Equal(t, "07:05-08:00 "+test.expectedBC, describeRides(schedule, "B", "C", monday))
		})
	}
}

func TestReadGTFS_ConcessionFare(t *testing.T) {
	for _, fareID := range []string{"CHILD", "r1_senior", "studentFare", "Tarif réduit", "儿童票", "adult-app"} {
		overrides := buildFaresV1("Childers,45,CNY\n"+fareID+",22.50,CNY\n", "Childers,r\n"+fareID+",r\n")
		schedule, warnings := importFeed(t, overrides)
		require.Equal(t, "06:30-08:00 45.00", describeRides(schedule, "A", "C", monday), fareID)
		requireWarning(t, warnings, "left out: "+fareID)
	}
}

func TestReadGTFS_RestrictedProduct(t *testing.T) {
	for _, product := range []string{",,phone", ",,card", "Child single,,", "App single,,"} {
		schedule, warnings := importFeed(t, fileSet{
			"fare_leg_rules.txt":   "fare_product_id\np1\np2\n",
			"fare_media.txt":       "fare_media_id,fare_media_type\ncash,0\ncard,2\nphone,4\n",
			"rider_categories.txt": "rider_category_id,rider_category_name\nstudent,Full-time student\n",
			"fare_products.txt": "fare_product_id,amount,currency,fare_product_name,rider_category_id,fare_media_id\n" +
				"p1,50,CNY,,,cash\np2,35,CNY," + product + "\n",
		})
		require.Equal(t, "06:30-08:00 50.00", describeRides(schedule, "A", "C", monday), product)
		requireWarning(t, warnings, "left out: p2")
	}
}

func TestReadGTFS_FareTie(t *testing.T) {
	_, warnings := importFeed(t, buildFaresV1("a,5,CNY\nb,4,CNY\n", "a,r,1,3\nb,r\n"))
	requireWarning(t, warnings, `fares "a" (5.00) and "b" (4.00) match the same rides`)
}

func TestReadGTFS_ForeignCurrency(t *testing.T) {
	overrides := buildFaresV1("flat,10,CNY\nabroad,60,HKD\nlocal,7,CNY\n", "abroad,,,3\nlocal,,2,3\n")
	schedule, warnings := importFeed(t, overrides)
	require.Equal(t, "06:30-07:00 10.00", describeRides(schedule, "A", "B", monday))
	require.Equal(t, "06:30-08:00 none", describeRides(schedule, "A", "C", monday))
	require.Equal(t, "07:05-08:00 7.00", describeRides(schedule, "B", "C", monday))
	requireWarning(t, warnings, "row 3, column currency_type: the fare is in HKD")
}
