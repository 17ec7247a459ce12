"""Invented reports, as a headline and a text."""

FERRY = [
    (
        "Ferry runs aground off Port Elsmere with 212 aboard",
        "The ferry Northern Tern ran aground on a sandbank off Port Elsmere on Tuesday morning with 212 "
        "passengers aboard, the coastguard said. Lifeboats took everyone ashore within three hours and "
        "nobody was hurt. Its operator, Skerry Lines, blamed a steering fault in thick fog. Tugs will try "
        "to refloat the vessel at high tide, and divers are checking the hull for leaks.",
    ),
    (
        "212 rescued from grounded ferry Northern Tern",
        "Coastguard crews rescued 212 people on Tuesday after the Northern Tern, a Skerry Lines ferry, "
        "struck a sandbank near Port Elsmere. Passengers described a long grinding noise in the fog "
        "before lifeboats arrived. An inquiry into the ship's steering has begun, and the harbour master "
        "closed the channel.",
    ),
    (
        "Port Elsmere ferry stuck on sandbank after steering fault",
        "A steering fault left the Skerry Lines ferry Northern Tern aground outside Port Elsmere on "
        "Tuesday. All 212 passengers were evacuated by lifeboat. Sailings to the islands are cancelled "
        "until tugs free the ship, the company said, and tickets will be refunded in full to anyone who "
        "asks.",
    ),
]
NORTH_QUAKE = [
    (
        "Magnitude 6.4 earthquake strikes northern Chile, killing 3",
        "A magnitude 6.4 earthquake struck northern Chile near Iquique on Monday, killing 3 people and "
        "cutting power to copper mines, officials said. The quake was 35 kilometres deep. Residents of "
        "Iquique ran into the streets as buildings swayed, and landslides blocked the coastal highway. No "
        "tsunami warning was issued.",
    ),
    (
        "Three dead as quake shakes Chile's Iquique",
        "Three people died on Monday when a 6.4 earthquake shook Iquique in the north of Chile. Copper "
        "mines halted work after losing power, and crews were clearing landslides from the highway along "
        "the coast. Seismologists in Santiago put its depth at 35 kilometres and expect aftershocks for "
        "days.",
    ),
]
EAST_QUAKE = [
    (
        "Magnitude 5.8 earthquake strikes eastern Turkey, injuring 40",
        "A magnitude 5.8 earthquake struck eastern Turkey near Malatya on Thursday, injuring 40 people "
        "and damaging a hospital, officials said. The quake was 9 kilometres deep. Residents of Malatya "
        "spent the night in tents as schools were closed, and the disaster agency sent rescue teams from "
        "Ankara.",
    ),
    (
        "Dozens hurt in Malatya as quake hits Turkey",
        "About 40 people were injured on Thursday when a 5.8 earthquake hit Malatya province in Turkey. "
        "Patients were moved out of a cracked hospital, schools will stay shut for a week, and the "
        "disaster agency in Ankara handed out tents to families afraid to sleep indoors.",
    ),
]
RATES = [
    (
        "Brazil's central bank cuts its key rate to 9.25%",
        "Brazil's central bank cut its benchmark interest rate by half a point to 9.25% on Wednesday, its "
        "third cut in a row, saying that inflation had slowed to 3.8%. The real weakened against the "
        "dollar after the decision, and economists expect the bank to lower borrowing costs again in the "
        "autumn.",
    ),
    (
        "巴西央行宣布降息，基准利率降至9.25%",
        "巴西中央银行周三宣布，将基准利率下调0.5个百分点至9.25%，这是该行连续第三次降息。央行表示，通胀率已放缓至3.8%。"
        "决定公布后，雷亚尔对美元汇率走低，经济学家预计该行秋季还将再次降息。",
    ),
]
BAKERY = (
    "Village bakery wins national prize for its rye loaf",
    "A family bakery in the hills has won the national bread prize with a rye loaf that ferments for two "
    "days. The judges praised its crust and sour crumb. The owners, who mill their own grain, say that "
    "they have no plans to open a second shop, though the queue now reaches the church on most mornings.",
)


def file(seeder, reports, first_outlet=0):
    """Each from an outlet of its own."""
    return [seeder.file(f"Outlet {first_outlet + n}", *report) for n, report in enumerate(reports)]
