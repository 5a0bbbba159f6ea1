"""The words by which blinding tells a name from ordinary text. All but the degrees are in plain lower case."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


TITLES = _words(
    """dr drs doctor prof professor professeur pr assoc associate asst assistant mr mrs ms mx miss sir dame rev
    dra dott dottor dottssa mme herr frau med rer nat phil habil priv doz pd"""
)
CHINESE_TITLES = (
    "副教授",
    "教授",
    "博士",
    "硕士",
    "医生",
    "医师",
    "大夫",
    "副主任",
    "主任",
    "院士",
    "老师",
    "先生",
    "女士",
)
DEGREES = _words(
    """MD PhD PHD Phd DPhil MPhil MSc MSC MS MA MPH MSPH MHS MHSc MMed MMSc MSCE MRes MBA MBBS MB BS BM BCh ChB MBChB
    MBBCh BSc BA BSN MSN RN NP DNP DO DM DDS DMD DVM DrPH DSc ScD PharmD MPharm PsyD EdD JD FRCP FRCPC FRCPath FRCS FRCA
    FRCR FRCGP FRCOG FRACP MRCP MRCS MRCGP FACC FACP FACS FAHA FESC FMedSci Jr Sr II III IV"""
)
PARTICLES = _words("van von der den de del della da dos la ter ten bin ibn al el y zu")

STATISTICIANS = _words(
    "akaike bonferroni cochran cox delong efron firth harrell kish platt riley rubin spiegelhalter student uno youden"
)
"""The generated text names methods by the possessives of these surnames."""
EPONYM = (
    r"(?:[ -](?:[A-Z]\w+|coma|risk|exact|rank|signed|prognostic)){0,3}[ -]"
    r"(?i:scales?|scores?|criteria|classification|index|questionnaire|rules?|tests?|disease|syndrome|palsy|method"
    r"|correction|correlation|coefficient|interval|statistic|kappa|rho|tau|alpha|formula|equation|theorem|definition"
    r"|c|t|heart association)\b(?! (?:set|data|sample|cohort))"
)
"""What follows a name when a score, a method or a disease is called after it, as in the Glasgow Coma Scale."""

BODY = re.compile(
    r"univ\w*|ho?spita\w*|hopita\w*|ospedal\w*|in?stitu\w*|college|school|ecole|facult\w*|academy|cent(?:re|er|ro|rum)s?"
    r"|\w*(?:zentrum|klinik|klinikum|krankenhaus|spital|ziekenhuis|sjukhus\w*|sykehus)|clini(?:c|cs|que|ca)|infirmary"
    r"|foundation|trust|council|depart\w*|dept|dipartimento|abteilung|division|unit[e]?|service|section|laborator\w*"
    r"|lab|group|program(?:me)?|network|ministry|agency|society|association"
)
"""Kinds of organisation."""
HOSPITAL = re.compile("hospitals?|infirmary|nhs")
FIELD = re.compile(r"\w+(?:olog(?:y|ie|ia|ical|ic)|iatr(?:y|ie|ia|ics?)|surgery|therapy|sciences?|statistics|omics)")
ORDINARY = _words(
    """acute adult ageing aging allergy anaesthesia analysis analytics anatomy anesthesia applied artificial
    assessment biochemistry bioinformatics biomedical biometry biostatistik brain cancer cardiac cardiovascular
    care chemistry chest child children childrens chirurgie clinical community computer computing consultant
    control critical data dental dentistry development diabetes diagnostic digital director disease diseases
    education emergency engineering environmental evaluation evidence experimental eye family fellow floor general
    genetics global graduate health healthcare heart hospitalier human hygiene icu imaging independent infection
    infectious informatics information intelligence intensive internal international investigator kidney learning
    lecturer life liver lung machine management maternal mathematics medecine medical medicin medicina medicine
    medizin mental methods midwifery modelling molecular national neonatal nuclear nursing nutrition obstetrics
    occupational orthopaedic orthopaedics orthopedic orthopedics outcomes pain palliative patient pharmacy physics
    policy population practice prediction prevention preventive primary public pulmonary quality regional
    rehabilitation renal reproductive research researcher respiratory risk safety science sciences senior sepsis
    services sleep social sports state statistical statistics stroke student studies study surgery surgical
    systems teaching thoracic translational transplant transplantation trauma trial trials tropical vascular
    veterinary ward women womens"""
)
"""Words of affiliations that any clinical paper may use."""
ADDRESS = _words("area avenue block box building campus level main park po road room site street suite tower wing zone")
"""Words of postal addresses."""
LINKS = _words("& and of for the in on at de d du des et und fur di e y la")
CHINESE_FIELDS = ("科", "学", "系", "部", "室", "卫生", "统计", "护理")
"""The endings of a field or a department."""
WARD = re.compile(r"(?:(?:[a-z]+ )?(?:intensive|critical|coronary) care|stroke|emergency) (?:unit|department)")
"""Places of care, which a paper names as its setting or its outcome."""
PLACES_THAT_ARE_WORDS = _words(
    """bath reading nice mobile split cork hull derby tours orange normal wells sale male mission union central north
    south east west"""
)

COUNTRIES = _words(
    """afghanistan albania algeria andorra angola antiguabarbuda argentina armenia australia austria azerbaijan
    bahamas bahrain bangladesh barbados belarus belgium belize benin bhutan bolivia bosniaherzegovina botswana
    brazil brunei bulgaria burkinafaso burundi caboverde capeverde cambodia cameroon canada centralafricanrepublic
    chad chile china prchina prc peoplesrepublicofchina colombia comoros congo democraticrepublicofcongo costarica
    cotedivoire ivorycoast croatia cuba cyprus czechia czechrepublic denmark djibouti dominica dominicanrepublic
    ecuador egypt elsalvador england equatorialguinea eritrea estonia eswatini ethiopia fiji finland france gabon
    gambia georgia germany ghana greatbritain greece grenada guatemala guinea guineabissau guyana haiti honduras
    hungary iceland india indonesia iran iraq ireland israel italy jamaica japan jordan kazakhstan kenya kiribati
    korea northkorea southkorea republicofkorea kosovo kuwait kyrgyzstan laos latvia lebanon lesotho liberia libya
    liechtenstein lithuania luxembourg madagascar malawi malaysia maldives mali malta marshallislands mauritania
    mauritius mexico micronesia moldova monaco mongolia montenegro morocco mozambique myanmar namibia nauru nepal
    netherlands newzealand nicaragua niger nigeria northernireland northmacedonia norway oman pakistan palau
    palestine panama papuanewguinea paraguay peru philippines poland portugal qatar romania russia
    russianfederation rwanda saintkittsnevis saintlucia saintvincentgrenadines samoa sanmarino saotomeprincipe
    saudiarabia scotland senegal serbia seychelles sierraleone singapore slovakia slovenia solomonislands somalia
    southafrica southsudan spain srilanka sudan suriname sweden switzerland syria taiwan tajikistan tanzania
    thailand timorleste togo tonga trinidadtobago tunisia turkey turkiye turkmenistan tuvalu uganda ukraine
    unitedarabemirates uae unitedkingdom uk unitedstates unitedstatesofamerica us usa uruguay uzbekistan vanuatu
    venezuela vietnam wales yemen zambia zimbabwe belgie belgique brasil danmark deutschland espana italia
    nederland norge osterreich polska schweiz suisse suomi sverige
    中国 中國 中华人民共和国 美国 英国 日本 韩国 德国 法国 加拿大 澳大利亚 新加坡"""
)
"""Each is written as one word, without "the" and "and"."""
