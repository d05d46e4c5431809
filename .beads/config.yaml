issue-prefix: "vc"
