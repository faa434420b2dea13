package feed

import (
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/station"
)

func TestReadGTFS_RiderCategories(t *testing.T) {
	schedule, _ := importFeed(t, fileSet{
		"fare_leg_rules.txt": "from_area_id,to_area_id,fare_product_id\nwest,mid,near\n,,far\nwest,east,far\n",
		"stop_areas.txt":     "area_id,stop_id\nwest,A\nmid,B\neast,C\n",
		"fare_media.txt":     "fare_media_id,fare_media_type\ncash,0\ncard,2\n",
		"rider_categories.txt": "rider_category_id,rider_category_name,is_default_fare_category\n" +
			"adult,Adult,1\nStudent,Full-time student,0\n7,Senior (65+),0\nfree,Veteran,0\n",
		"fare_products.txt": "fare_product_id,amount,currency,rider_category_id,fare_media_id\n" +
			"near,4,CNY,adult,cash\nnear,3,CNY,Student,cash\nnear,2.50,CNY,Student,card\n" +
			"far,9,CNY,adult,cash\nfar,7,CNY,Student,cash\nfar,5,CNY,7,cash\nfar,0,CNY,free,cash\n",
	})
	require.Equal(t, "06:30-07:00 4.00", describeRides(schedule, "A", "B", monday))
	departure := schedule.ListDepartures(monday)[0]
	actual := map[string][]station.Money{}
	for _, fares := range schedule.TypeFares {
		key := string(fares.FareType) + " " + fares.Name
		for _, legs := range []station.Legs{{From: 0, To: 1}, {From: 0, To: 2}} {
			fare, isPriced := schedule.FindTypeFare(fares.FareType, departure, legs)
			if !isPriced {
				fare = -1
			}
			actual[key] = append(actual[key], fare)
		}
	}
	require.Equal(t, map[string][]station.Money{
		"student Full-time student": {3_00, 7_00},
		"senior_65 Senior (65+)":    {-1, 5_00},
		"free_2 Veteran":            {-1, 0},
	}, actual)
}
