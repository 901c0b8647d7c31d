"""Write the sample files of the tutorials. All of the texts are made up, by filling in patterns."""

import csv
import random
from datetime import date, timedelta
from pathlib import Path

# Each theme has things, and what people say about them.
TOWN = {
    "buses": (
        "the morning bus|the night bus|the airport bus|the express route|the tram|the evening train",
        "runs late|skips my stop|ignores the timetable|is crowded with passengers|needs cheaper fares"
        "|leaves commuters waiting at the station|gets cancelled by drivers",
    ),
    "rubbish": (
        "the rubbish collection|the recycling lorry|the bin crew|the waste depot|the compost pickup",
        "leaves bins overflowing|drops litter|misses the cardboard|refuses glass bottles"
        "|lets bags attract rats|mixes plastic with garbage",
    ),
    "parks": (
        "the riverside park|the playground|the rose garden|the duck pond|the picnic lawn",
        "needs shady trees|has broken swings|could use benches|has lovely flowers"
        "|needs the grass mown|is great for walking dogs",
    ),
    "housing": (
        "my landlord|the letting agent|the housing association|the apartment owner|the property developer",
        "raised the rent|kept our deposit|ignores damp and mould|evicts tenants"
        "|builds no affordable flats|shortened the lease",
    ),
    "roads": (
        "the ring road|the high street|the bridge junction|the cycle lane|the roundabout",
        "is full of potholes|has speeding cars|is jammed with traffic|is dangerous for cyclists"
        "|needs a pedestrian crossing|needs fresh tarmac",
    ),
    "library": (
        "the central library|the reading room|the librarian|the mobile library|the book club",
        "lends wonderful novels|should stock more books|hosts author talks|needs quiet study desks"
        "|waives overdue fines|orders magazines and audiobooks",
    ),
    "clinic": (
        "the health clinic|my doctor|the surgery|the hospital|the dentist",
        "has no appointments|turns patients away|lost my prescription|needs more nurses"
        "|delays blood tests|postponed my treatment",
    ),
}
SUPPORT = {
    "login": (
        "my password|the login page|the verification code|my username|the authenticator",
        "is rejected as invalid|locks my account|needs a reset|expires before signing in|blocks access",
    ),
    "billing": (
        "the invoice|my subscription|the monthly payment|the receipt|the annual plan",
        "was charged twice|shows the wrong tax|needs a refund|overcharged my credit card|lacks the discount",
    ),
    "delivery": (
        "my parcel|the courier|the package|the shipment|the delivery van",
        "never arrived|has no tracking|went to a neighbour|is stuck at the warehouse|is held at customs",
    ),
    "app": (
        "the mobile app|the android version|the tablet app|the iphone release|the latest upgrade",
        "crashes at launch|freezes the screen|drains the battery|will not install|shows a blank menu",
    ),
    "export": (
        "the spreadsheet export|the weekly report|the dashboard chart|the csv download|the pivot table",
        "drops columns|has duplicate rows|ignores my filters|gets the totals wrong|garbles the headers",
    ),
    "printer": (
        "the label printer|the ink cartridge|the paper tray|the printer firmware|the toner",
        "jams constantly|prints faded stripes|smudges the barcodes|overheats and beeps|leaks ink",
    ),
}
OPENINGS = ("", "", "", "I think ", "Once again, ", "For me, ")
JOINS = (" and ", ". Also, ", ", while ")


def text(themes, weights, rng):
    """A few remarks on one theme, and now and then one on another."""
    main, other = rng.choices(list(themes.values()), weights, k=2)
    chosen = [main] * rng.randint(2, 3) + [other] * (rng.random() < 0.15)
    remarks = [" ".join(rng.choice(half.split("|")) for half in theme) for theme in chosen]
    words = rng.choice(OPENINGS) + remarks[0] + "".join(rng.choice(JOINS) + remark for remark in remarks[1:])
    return words[0].upper() + words[1:] + "."


def survey(rng):
    """Housing grows over the year, and buses matter most in the north."""
    for number in range(600):
        district = rng.choice(["Centre", "North", "Riverside"])
        weights = [5 if district == "North" else 1.5, 2, 2, 0.5 + number / 120, 2, 1.2, 1.5]
        answer = rng.choice(["", "nothing"]) if rng.random() < 0.02 else text(TOWN, weights, rng)
        yield f"R{number + 1:03d}", date(2025, 1, 1) + timedelta(number * 365 // 600), district, answer


def tickets(rng, first, days, each_day, weights):
    for day in days:
        for number in range(each_day):
            yield f"T{day:02d}{number:03d}", first + timedelta(day), text(SUPPORT, weights, rng)


def write(name, header, rows):
    with (Path(__file__).parent / name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


if __name__ == "__main__":
    rng, start, header = random.Random(0), date(2025, 3, 3), ("ticket", "opened", "message")
    write("survey.csv", ("respondent", "date", "district", "answer"), survey(rng))
    write("tickets-week.csv", header, tickets(rng, start, range(7), 70, [3, 3, 2, 2, 2, 0]))
    write("tickets-monday.csv", header, tickets(rng, start, [7], 100, [3, 3, 2, 2, 2, 0]))
    write("tickets-tuesday.csv", header, tickets(rng, start, [8], 150, [9, 3, 2, 2, 0, 5]))
